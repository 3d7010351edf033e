"""
Bug: The gradient of `amin` of a float16 difference is NaN
Kind: wrong result
Cause: The `eq` of `amin`'s gradient compares the stored float16 minimum with a difference recomputed in float32, so nothing matches
Source: fresh graph
Report: probably https://github.com/pytorch/pytorch/issues/186799
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch
import torch.nn.functional as F
import functools

def model_forward(x0, x1, x2):  # f16[2], f16[1], f16[]
    v2 = x0 - x1
    v3 = v2.amin()
    return (v3,)

def model(x0, x1, x2, forward=model_forward):
    x0.requires_grad_()
    ys = forward(x0, x1, x2)
    [grad0_x0] = torch.autograd.grad(ys[0], [x0], x2)
    return [grad0_x0]

inputs = {
    'x0': np.array([-3.0, -4.0], np.float16),
    'x1': np.array([2.58], np.float16),
    'x2': np.array(2.69, np.float16),
}

def build(model):
    if model.__defaults__:
        return functools.partial(model, forward=build(model.__defaults__[0]))
    return torch.compile(model, fullgraph=True, dynamic=False)

function = build(model)
torch.set_num_threads(1)
tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
outputs = [y.detach().cpu() for y in function(*tensors)]
outputs = [y.numpy() for y in outputs]

actual = outputs[0]
expected = np.array([0.0, 2.69], np.float16)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.15, equal_nan=True) else 1)
