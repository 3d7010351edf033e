#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in abs, maximum on int8
# Seen with pt2 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch
import torch.nn.functional as F

c2 = torch.tensor([1], dtype=torch.int8)

def model(x0):  # i8[1]
    v1 = torch.abs(x0)
    v3 = torch.maximum(v1, c2)
    return (v3,)

# An equivalent graph, which comes out right.
d1 = torch.tensor([1], dtype=torch.int8)

def passing(x0):  # i8[1]
    v2 = torch.maximum(d1, x0)
    v3 = -x0
    v4 = v2 > v3
    v5 = torch.where(v4, v2, v3)
    return (v5,)

def inputs():
    return {
        'x0': np.array([1], np.int8),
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
