#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in add on float32
# Seen with torchjit 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch

F = torch.ops.aten

def model(x0, x1, x2):  # f32[1], f32[1], f32[]
    v3 = x0 + x2
    v4 = x1 + v3
    return (v4,)

# An equivalent graph, which comes out right.
F = torch.ops.aten

def passing(x0, x1, x2):  # f32[1], f32[1], f32[]
    v3 = x0 + x2
    v4 = v3[:]
    v5 = x1 + v4
    return (v5,)

def inputs():
    return {
        'x0': np.array([1.0], np.float32),
        'x1': np.array([1.0], np.float32),
        'x2': np.array(1.0, np.float32),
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
