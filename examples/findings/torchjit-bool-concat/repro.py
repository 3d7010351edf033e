#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in concat on bool
# Seen with torchjit 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch

F = torch.ops.aten

def model(x0):  # bool[1]
    c1 = torch.tensor([True], dtype=torch.bool)
    v2 = torch.cat([x0, c1], dim=0)
    return (v2,)

# An equivalent graph, which comes out right.
F = torch.ops.aten

def passing(x0):  # bool[1]
    d1 = torch.tensor([True], dtype=torch.bool)
    v2 = torch.constant_pad_nd(x0, (0, 1), False)
    v3 = torch.slice_scatter(v2, d1, 0, 1, 2, 1)
    return (v3,)

def inputs():
    return {
        'x0': np.array([True], bool),
    }

def tensors(inputs):
    return [torch.from_numpy(x) for x in inputs.values()]

def run(model, inputs, optimise):
    torch.set_num_threads(1)
    if optimise:
        torch.jit.enable_onednn_fusion(True)
        model = torch.jit.script(model)
        for _ in range(2):  # The executor profiles a run before it fuses.
            model(*(x.clone() for x in tensors(inputs)))
    return [y.numpy() for y in model(*tensors(inputs))]

print("unoptimised:", run(model, inputs(), optimise=False))
print("equivalent graph:", run(passing, inputs(), optimise=True))
print("expected: no exception")
try:
    run(model, inputs(), optimise=True)
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")
