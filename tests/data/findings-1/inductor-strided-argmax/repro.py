#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Wrong result in mul, squeeze, flatten, argmax on float32
# Seen with pt2 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch
import torch.nn.functional as F

c1 = torch.tensor([-0.5], dtype=torch.float32)

def model(x0):  # f32[1, 2, 2, 1] stored in axis order [0, 2, 1, 3]
    v2 = c1 * x0
    v3 = v2.squeeze(0)
    v5 = v3.argmax()
    return (v5,)

# An equivalent graph, which comes out right.
d1 = torch.tensor([-0.5], dtype=torch.float32)

def passing(x0):  # f32[1, 2, 2, 1] stored in axis order [0, 2, 1, 3]
    v2 = x0.to(torch.float64)
    v3 = d1.expand((1, 2, 2, 1))
    v4 = v3.to(torch.float64)
    v5 = v2 * v4
    v6 = v5.to(torch.float32)
    v7 = v6.squeeze(0)
    v8 = v7.flatten(0, 2)
    v9 = v8.argmax(dim=0, keepdim=True)
    v10 = v9.squeeze(0)
    return (v10,)

def inputs():
    return {
        'x0': np.array([[[[1.2598049e+07], [1.2026299e+07]], [[1.0425077e+07], [1.4431475e+07]]]], np.float32).transpose(0, 2, 1, 3).copy().transpose(0, 2, 1, 3),
    }

def run(model, inputs, optimise):
    torch.set_num_threads(1)
    tensors = [torch.from_numpy(x) for x in inputs.values()]
    outputs = (torch.compile(model, fullgraph=True) if optimise else model)(*tensors)
    return [y.numpy() for y in outputs]

# For each output: its values, the most that rounding can move them, and which are determined.
expected = [
    (np.array(2, np.int64), 0, True),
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
