"""
Bug: The C++ for `abs`, `div` or `sign` on int8, and then `maximum`, does not compile
Kind: error
Cause: `CppOverrides.abs`, `truncdiv` and `sign` leave the result promoted to `int`, and `max_propagate_nan` needs one type
Source: fresh graph
Report: none found
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch
import torch.nn.functional as F

c2 = torch.tensor([1], dtype=torch.int8)

def model(x0):  # i8[1]
    v1 = torch.abs(x0)
    v3 = torch.maximum(v1, c2)
    return (v3,)

inputs = {
    'x0': np.array([1], np.int8),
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
