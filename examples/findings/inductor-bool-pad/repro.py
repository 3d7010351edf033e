#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in logical_and, reshape, pad on bool
# Seen with pt2 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch
import torch.nn.functional as F

def model(x0, x1):  # bool[3555], bool[3555]
    v2 = torch.logical_and(x0, x1)
    v3 = v2.reshape((1, 1, 3555))
    v4 = F.pad(v3, (0, 0, 0, 395))
    return (v4,)

# An equivalent graph, which comes out right.
def passing(x0, x1):  # bool[3555], bool[3555]
    v2 = x0.flip(0)
    v3 = x1.flip(0)
    v4 = torch.logical_and(v2, v3)
    v5 = torch.arange(3554, -1, -1, dtype=torch.int64)
    v6 = v4[v5]
    v7 = v6.reshape((1, 1, 3555))
    v8 = F.pad(v7, (1, 0), value=True)
    v9 = v8.reshape((3556,))
    v10 = v9.reshape((1, 1, 3556))
    v11 = torch.arange(1, 3556, 1, dtype=torch.int64)
    v12 = v10[:, :, v11]
    v13 = F.pad(v12, (0, 0, 0, 395))
    return (v13,)

def inputs():
    return {
        'x0': np.full((3555,), True, bool),
        'x1': np.full((3555,), True, bool),
    }

def run(model, inputs, optimise):
    torch.set_num_threads(1)
    tensors = [torch.from_numpy(x) for x in inputs.values()]
    outputs = (torch.compile(model, fullgraph=True) if optimise else model)(*tensors)
    return [y.numpy() for y in outputs]

print("unoptimised:", run(model, inputs(), optimise=False))
print("equivalent graph:", run(passing, inputs(), optimise=True))
print("expected: no exception")
try:
    run(model, inputs(), optimise=True)
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")
