"""
Bug: The C++ for `(x < y) == False` on int8 does not compile
Kind: error
Cause: `CppVecOverrides.eq` does not bring two masks to one type, as `ne` does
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

def model(x0, x1):  # i8[4, 1, 1], i8[4, 1, 1]
    v2 = x0 < x1
    v3 = torch.tensor(False, dtype=torch.bool)
    v4 = v2 == v3
    return (v4,)

inputs = {
    'x0': np.array([[[1]], [[2]], [[3]], [[4]]], np.int8),
    'x1': np.array([[[1]], [[2]], [[3]], [[4]]], np.int8),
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
