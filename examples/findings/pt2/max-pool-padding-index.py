"""
Bug: `max_pool1d` on uint8 gives the index -1, in the padding, for a window of zeros
Kind: wrong result
Cause: `_max_pool_with_offsets` pads with the dtype's lowest value, which wins the tie in its `argmax`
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

def model(x0):  # u8[1, 1, 1]
    v1 = F.max_pool1d(x0, (2,), (2,), (1,), (1,), ceil_mode=False, return_indices=True)[1]
    return (v1,)

inputs = {
    'x0': np.array([[[0]]], np.uint8),
}

function = torch.compile(model, fullgraph=True, dynamic=False)
torch.set_num_threads(1)
tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
outputs = [y.detach().cpu() for y in function(*tensors)]
outputs = [y.numpy() for y in outputs]

actual = outputs[0]
expected = np.array([[[0]]], np.int64)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.array_equal(actual, expected) else 1)
