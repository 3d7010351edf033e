#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in layer_norm, add, neg on float32
# Seen with pt2 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch
import torch.nn.functional as F

c1 = torch.tensor([1.0, -1.0], dtype=torch.float32)
c2 = torch.tensor([-1.0, 0.0], dtype=torch.float32)

def model(x0, x1):  # f32[2, 2], f32[2, 2]
    v3 = F.layer_norm(x0, c1.shape, c1, c2, eps=0.10000000149011612)
    v5 = v3 + x1
    v6 = -v3
    x0.copy_(v5)
    return x0, v6

# An equivalent graph, which comes out right.
d2 = torch.tensor([1.0, -1.0], dtype=torch.float32)
d3 = torch.tensor([-1.0, 0.0], dtype=torch.float32)

def passing(x0, x1):  # f32[2, 2], f32[2, 2]
    v4 = F.layer_norm(x0, d2.shape, d2, d3, eps=0.10000000149011612)
    v5 = v4 + x1
    v6 = -v4
    v7 = v6.reshape((2, 2))
    x0.copy_(v5)
    return x0, v7

def inputs():
    return {
        'x0': np.array([[0.5, 0.5], [3.125, 1.125]], np.float32),
        'x1': np.array([[2.1666667, -0.5416667], [0.625, -0.5]], np.float32),
    }

def run(model, inputs, optimise):
    torch.set_num_threads(1)
    tensors = [torch.from_numpy(x) for x in inputs.values()]
    outputs = (torch.compile(model, fullgraph=True, dynamic=True) if optimise else model)(*tensors)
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
