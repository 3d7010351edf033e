"""
Bug: The result of `slice_scatter` is overwritten by a later `copy_` into its input, and `x[1:] =
    x[:-1].clone()` reads what it has written
Kind: wrong result
Cause: `can_inplace` lets a scatter write into an input that is updated later, even if that update is of another
    value, or the scatter reads that input
Source: variant
Report: https://github.com/pytorch/pytorch/issues/198094, https://github.com/pytorch/pytorch/issues/197829
Fixed: PyTorch 2.16.0
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch
import torch.nn.functional as F

def model(x0, x1, x2):  # f32[1], f32[1], f32[1]
    v3 = torch.slice_scatter(x0, x2, 0, 0, 1, 4)
    x0.copy_(x1)
    return x0, v3

inputs = {
    'x0': np.array([1.0], np.float32),
    'x1': np.array([1.0], np.float32),
    'x2': np.array([0.0], np.float32),
}

function = torch.compile(model, fullgraph=True, dynamic=False)
torch.set_num_threads(1)
tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
outputs = [y.detach().cpu() for y in function(*tensors)]
outputs = [y.numpy() for y in outputs]

actual = outputs[1]
expected = np.array([0.0], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
