#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Wrong result in add, log on float32
# Seen with torchjit 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch

F = torch.ops.aten

def model(x0):  # f32[1]
    v2 = x0 + 1.0
    v3 = torch.log(v2)
    return (v3,)

# An equivalent graph, which comes out right.
F = torch.ops.aten

def passing(x0):  # f32[1]
    v2 = x0 + 1.0
    v3 = torch.cat([v2], dim=0)
    v4 = torch.log(v3)
    return (v4,)

def inputs():
    return {
        'x0': np.array([1.0], np.float32),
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

# For each output: its values, the most that rounding can move them, and which are determined.
expected = [
    (np.array([0.6931472], np.float32), 5.3e-07, True),
]

def agrees(label, outputs):
    right = len(outputs) == len(expected)
    for y, (values, tolerance, compared) in zip(outputs, expected):
        print(f"{label}:", y.dtype, y.shape, y)
        if (y.dtype, y.shape) != (values.dtype, values.shape):
            right = False
            continue
        close = np.isclose(y, values, 0, tolerance, equal_nan=True) if y.dtype.kind == "f" else y == values
        wrong = np.argwhere(~close & compared)
        for at in map(tuple, wrong[:3].tolist()):
            print(f"  wrong at {at}: {y[at]}, not {values[at]}")
        right = right and len(wrong) == 0
    return right

for values, _, _ in expected:
    print("expected:", values.dtype, values.shape, values)
agrees("unoptimised", run(model, inputs(), optimise=False))
agrees("equivalent graph", run(passing, inputs(), optimise=True))
sys.exit(0 if agrees("actual", run(model, inputs(), optimise=True)) else 1)
