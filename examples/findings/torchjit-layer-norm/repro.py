#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in layer_norm on float32
# Seen with torchjit 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch

F = torch.ops.aten

def model(x0, x1):  # f32[1], f32[1]
    c2 = torch.tensor([1.0], dtype=torch.float32)
    v3 = F.layer_norm(x0, x1.shape, x1, c2, eps=9.999999960041972e-13)
    return (v3,)

# An equivalent graph, which comes out right.
F = torch.ops.aten

def passing(x0, x1):  # f32[1], f32[1]
    d2 = torch.tensor([1.0], dtype=torch.float32)
    v3 = x0.mean(dim=0, keepdim=True)
    v4 = x0 - v3
    v6 = v4 ** 2.0
    v7 = v6.mean(dim=0, keepdim=True)
    v9 = v7 + 9.999999960041972e-13
    v10 = torch.sqrt(v9)
    v11 = v4 / v10
    v12 = v11 * x1
    v13 = v12 + d2
    return (v13,)

def inputs():
    return {
        'x0': np.array([1.0], np.float32),
        'x1': np.array([1.0], np.float32),
    }

def tensors(inputs):
    return [torch.from_numpy(x) for x in inputs.values()]

def run(model, inputs, optimise):
    torch.set_num_threads(3)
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
