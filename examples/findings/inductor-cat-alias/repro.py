#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Wrong result in transpose, concat, transpose, concat3, slice_update on float32
# Seen with pt2 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch
import torch.nn.functional as F

def model(x0, x1, x2, x3, x4):  # f32[7, 6], f32[0, 7], f32[7, 0], f32[7, 0], f32[4, 6]
    v3 = x0.t()
    v4 = torch.cat([x1, v3], dim=0)
    v5 = v4.t()
    v7 = torch.cat([x2, v5, x3], dim=1)
    x0[::2] = x4
    return v7, x0

# An equivalent graph, which comes out right.
def passing(x0, x1, x2, x3, x4):  # f32[7, 6], f32[0, 7], f32[7, 0], f32[7, 0], f32[4, 6]
    v5 = x1.t()
    v6 = torch.cat([v5, x0], dim=1)
    v7 = torch.cat([x2, v6, x3], dim=1)
    x0[::2] = x4
    return v7, x0

def inputs():
    return {
        'x0': np.array([[8.0, 4.0, 7.0, 0.0, 1.0, 1.0], [6.0, 8.0, 8.0, 1.0, 8.0, 6.0], [6.0, 4.0, 8.0, 8.0,
            8.0, 2.0], [0.0, 3.0, 2.0, 4.0, 0.0, 1.0], [1.0, 0.0, 1.0, 0.0, 8.0, 3.0], [5.0,
            2.0, 1.0, 1.0, 0.0, 7.0], [5.0, 8.0, 8.0, 1.0, 7.0, 6.0]], np.float32),
        'x1': np.zeros((0, 7), np.float32),
        'x2': np.zeros((7, 0), np.float32),
        'x3': np.zeros((7, 0), np.float32),
        'x4': np.array([[8.0, 4.0, 7.0, 0.0, 1.0, 1.0], [6.0, 8.0, 8.0, 1.0, 8.0, 6.0], [6.0, 4.0, 8.0, 8.0,
            8.0, 2.0], [0.0, 3.0, 2.0, 4.0, 0.0, 1.0]], np.float32),
    }

def run(model, inputs, optimise):
    torch.set_num_threads(1)
    tensors = [torch.from_numpy(x) for x in inputs.values()]
    outputs = (torch.compile(model, fullgraph=True) if optimise else model)(*tensors)
    return [y.numpy() for y in outputs]

# For each output: its values, the most that rounding can move them, and which are determined.
expected = [
    (np.array([[8.0, 4.0, 7.0, 0.0, 1.0, 1.0], [6.0, 8.0, 8.0, 1.0, 8.0, 6.0], [6.0, 4.0, 8.0, 8.0,
            8.0, 2.0], [0.0, 3.0, 2.0, 4.0, 0.0, 1.0], [1.0, 0.0, 1.0, 0.0, 8.0, 3.0], [5.0,
            2.0, 1.0, 1.0, 0.0, 7.0], [5.0, 8.0, 8.0, 1.0, 7.0, 6.0]], np.float32), 0, True),
    (np.array([[8.0, 4.0, 7.0, 0.0, 1.0, 1.0], [6.0, 8.0, 8.0, 1.0, 8.0, 6.0], [6.0, 8.0, 8.0, 1.0,
            8.0, 6.0], [0.0, 3.0, 2.0, 4.0, 0.0, 1.0], [6.0, 4.0, 8.0, 8.0, 8.0, 2.0], [5.0,
            2.0, 1.0, 1.0, 0.0, 7.0], [0.0, 3.0, 2.0, 4.0, 0.0, 1.0]], np.float32), 0, True),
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
