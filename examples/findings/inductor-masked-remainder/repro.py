#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in mod, slice, slice_update on int32
# Seen with pt2 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch
import torch.nn.functional as F

def model(x0, x1):  # i32[2], i32[2]
    v2 = x0 % x1
    v3 = v2[:1]
    v4 = torch.slice_scatter(v2, v3, 0, 0, 1, 1)
    return (v4,)

# An equivalent graph, which comes out right.
def passing(x0, x1):  # i32[2], i32[2]
    v2 = x0 % x1
    v3 = x0[:1]
    v4 = x1[:1]
    v5 = v3 % v4
    v6 = torch.slice_scatter(v2, v5, 0, 0, 1, 1)
    return (v6,)

def inputs():
    return {
        'x0': np.array([1, 2], np.int32),
        'x1': np.array([1, 2], np.int32),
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
