#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Crash in div, pad on uint8
# Seen with pt2 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch
import torch.nn.functional as F
import subprocess

def model(x0):  # u8[8, 2]
    v1 = torch.div(x0, x0, rounding_mode="trunc")
    v2 = F.pad(v1, (0, 2))
    return (v2,)

# An equivalent graph, which comes out right.
def passing(x0):  # u8[8, 2]
    v1 = F.pad(x0, (0, 0, 1, 0), value=1)
    v2 = v1[1:]
    v3 = torch.div(v2, v2, rounding_mode="trunc")
    v4 = F.pad(v3, (0, 2))
    return (v4,)

def inputs():
    return {
        'x0': np.array([[6, 1], [7, 5], [8, 3], [5, 6], [7, 1], [3, 8], [2, 8], [1, 7]], np.uint8),
    }

def run(model, inputs, optimise):
    torch.set_num_threads(1)
    tensors = [torch.from_numpy(x) for x in inputs.values()]
    outputs = (torch.compile(model, fullgraph=True) if optimise else model)(*tensors)
    return [y.numpy() for y in outputs]

if sys.argv[1:] == ["child"]:
    run(model, inputs(), optimise=True)
    sys.exit(0)

print("equivalent graph:", run(passing, inputs(), optimise=True))
print("expected: it runs to the end")
try:
    status = subprocess.run([sys.executable, __file__, "child"], timeout=390).returncode
except subprocess.TimeoutExpired:
    print("actual: still running after 390 s")
    sys.exit(1)
print("actual: exit status", status)
sys.exit(status if status in (0, 2) else 1)
