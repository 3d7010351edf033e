"""
Bug: A batched int32 product comes out as int64
Kind: wrong result
Cause: The CPU decomposition of `bmm` for a row times a column ends in a `sum`, which promotes to int64
Source: fresh graph
Report: https://github.com/pytorch/pytorch/issues/191308, for int8
Fixed: PyTorch 2.16.0
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch
import torch.nn.functional as F

def model(x0, x1):  # i32[1, 2, 1, 2] stored in axis order [0, 3, 2, 1], i32[2, 2]
    v2 = x0 @ x1
    return (v2,)

inputs = {
    'x0': np.array([[[[1, 2]], [[3, 4]]]], np.int32).transpose(0, 3, 2, 1).copy().transpose(0, 3, 2, 1),
    'x1': np.array([[1, 2], [3, 4]], np.int32),
}

function = torch.compile(model, fullgraph=True, dynamic=False)
torch.set_num_threads(1)
tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
outputs = [y.detach().cpu() for y in function(*tensors)]
outputs = [y.numpy() for y in outputs]

actual = outputs[0].dtype.name, outputs[0].shape
expected = 'int32', (1, 2, 1, 2)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if actual == expected else 1)
