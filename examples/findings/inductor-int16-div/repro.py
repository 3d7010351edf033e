#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in div, maximum on int16
# Seen with pt2 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch
import torch.nn.functional as F

c1 = torch.tensor(1, dtype=torch.int16)

def model(x0, x1):  # i16[1], i16[1]
    v2 = torch.div(x0, c1, rounding_mode="trunc")
    v4 = torch.maximum(v2, x1)
    return (v4,)

def inputs():
    return {
        'x0': np.array([1], np.int16),
        'x1': np.array([1], np.int16),
    }

def run(model, inputs, optimise):
    torch.set_num_threads(1)
    tensors = [torch.from_numpy(x) for x in inputs.values()]
    outputs = (torch.compile(model, fullgraph=True) if optimise else model)(*tensors)
    return [y.numpy() for y in outputs]

print("unoptimised:", run(model, inputs(), optimise=False))
print("expected: no exception")
try:
    run(model, inputs(), optimise=True)
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")
