#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in slice, add, relu on float32
# Seen with torchjit 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch

F = torch.ops.aten

def model(x0):  # f32[2, 4]
    v1 = x0[:, ::3]
    v2 = v1 + v1
    v3 = torch.relu(v2)
    return (v3,)

# An equivalent graph, which comes out right.
F = torch.ops.aten

def passing(x0):  # f32[2, 4]
    v1 = x0[:, ::3]
    v2 = v1 + v1
    v3 = v2.permute((0, 1))
    v4 = torch.relu(v3)
    return (v4,)

def inputs():
    return {
        'x0': np.array([[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]], np.float32),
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
