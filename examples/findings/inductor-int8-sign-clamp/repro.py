#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in sign, clip on int8
# Seen with pt2 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch
import torch.nn.functional as F

def model(x0):  # i8[]
    v1 = torch.sign(x0)
    v4 = torch.clamp(v1, -3, 3)
    return (v4,)

# An equivalent graph, which comes out right.
def passing(x0):  # i8[]
    v1 = torch.sign(x0)
    v2 = v1.to(torch.int16)
    v3 = v2.to(torch.int8)
    v6 = torch.clamp(v3, -3, 3)
    return (v6,)

def inputs():
    return {
        'x0': np.array(1, np.int8),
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
