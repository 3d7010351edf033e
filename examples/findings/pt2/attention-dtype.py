"""
Bug: An attention whose weights and values are cast to float16 gives float32
Kind: wrong result
Cause: `_sfdp_pattern_8` matches the casts to float16, and its replacement leaves them out
Source: seed graph
Report: none found
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch
import torch.nn.functional as F

def model(x0, x1, x2):  # f32[2, 2, 2, 2], f32[2, 2, 2, 2], f32[2, 2, 2, 2]
    v1 = x0.transpose(1, 2)
    v3 = x1.transpose(1, 2)
    v4 = v3.transpose(2, 3)
    v5 = v1 @ v4
    v7 = v5 / 0.6666600108146667
    v8 = torch.softmax(v7, dim=3)
    v9 = v8.to(torch.float16)
    v11 = x2.transpose(1, 2)
    v12 = v11.to(torch.float16)
    v13 = v9 @ v12
    return (v13,)

inputs = {
    'x0': np.array([[[[-2.0, 0.5], [-1.5, 3.5]], [[-2.0, 0.0], [3.5, -1.0]]], [[[-1.5, -2.0], [-3.0,
            1.5]], [[-4.0, 4.0], [-2.5, 1.0]]]], np.float32),
    'x1': np.array([[[[-1.0, 1.5], [2.0, 1.5]], [[1.5, 0.5], [4.0, -0.5]]], [[[-4.0, 0.0], [2.0, -2.5]],
            [[1.5, -3.0], [-3.5, 0.0]]]], np.float32),
    'x2': np.array([[[[2.5, 3.75], [3.125, 3.75]], [[-0.875, -2.5], [-0.875, -2.75]]], [[[-2.5, 3.75],
            [0.125, 0.375]], [[-3.125, 0.0], [-3.75, -1.0]]]], np.float32),
}

function = torch.compile(model, fullgraph=True, dynamic=False)
torch.set_num_threads(1)
tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
outputs = [y.detach().cpu() for y in function(*tensors)]
outputs = [y.numpy() for y in outputs]

actual = outputs[0].dtype.name, outputs[0].shape
expected = 'float16', (2, 2, 2, 2)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if actual == expected else 1)
