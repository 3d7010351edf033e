"""
Bug: `torch.cond` on a sum of tensors in two layouts fails an assertion on strides
Kind: error
Cause: The lowering realises the operands in a layout of its own choice, while the branches are compiled for
    the traced strides
Source: variant
Report: none found
"""
# Seen with torch 2.16.0+cu132, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch
import torch.nn.functional as F

def model(x0, x1, x2):  # f32[1, 2, 2] stored in axis order [2, 0, 1], f32[1, 2, 2], bool[]
    v2 = x0 + x1
    def v4a():
        return v2.clone(memory_format=torch.contiguous_format)
    def v4b():
        return v2.clone(memory_format=torch.contiguous_format)
    v4 = torch.cond(x2, v4a, v4b)
    return (v4,)

inputs = {
    'x0': np.array([[[2.5, 2.0], [1.0, 2.5]]], np.float32).transpose(2, 0, 1).copy().transpose(1, 2, 0),
    'x1': np.array([[[0.49326622, 0.09924575], [0.007214288, -0.19368762]]], np.float32),
    'x2': np.array(False, bool),
}

# Without optimisation, it runs.
function = model
torch.set_num_threads(1)
tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
outputs = [y.detach().cpu() for y in function(*tensors)]
outputs = [y.numpy() for y in outputs]

try:
    function = torch.compile(model, fullgraph=True, dynamic=False)
    torch.set_num_threads(1)
    tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
    outputs = [y.detach().cpu() for y in function(*tensors)]
    outputs = [y.numpy() for y in outputs]
except Exception:
    traceback.print_exc()
    sys.exit(1)
