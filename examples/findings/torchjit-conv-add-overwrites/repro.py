#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Wrong result in conv_bias, add, concat3 on float32
# Seen with torchjit 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch

here = Path(__file__).parent
data = np.load(here / "repro.npz")

F = torch.ops.aten

c8 = torch.tensor(data["c8"])

def model(x0, x1, x2, x3, x4, c8):  # f32[2, 2, 3, 1], f32[1, 2, 49, 1], f32[2], f32[2, 1, 1], f32[2, 1, 1]
    v3 = F.conv2d(x1, x0, x2, stride=(2, 1), padding=(0, 0), dilation=(2, 1), groups=1)
    v5 = x3 + v3
    v7 = v5 + x4
    v9 = torch.cat([v3, c8, v7], dim=0)
    return (v9,)

model.__defaults__ = (c8,)

# An equivalent graph, which comes out right.
F = torch.ops.aten

d9 = torch.tensor(data["d9"])

def passing(x0, x1, x2, x3, x4, d9):  # f32[2, 2, 3, 1], f32[1, 2, 49, 1], f32[2], f32[2, 1, 1], f32[2, 1, 1]
    v5 = F.conv2d(x1, x0, x2, stride=(2, 1), padding=(0, 0), dilation=(2, 1), groups=1)
    v6 = torch.maximum(v5, v5)
    v7 = x3 + v6
    v8 = v7 + x4
    v10 = torch.cat([v6, d9, v8], dim=0)
    return (v10,)

passing.__defaults__ = (d9,)

def inputs():
    return {
        'x0': np.array([[[[1.0], [2.0], [3.0]], [[4.0], [5.0], [6.0]]], [[[7.0], [8.0], [9.0]], [[10.0],
            [11.0], [12.0]]]], np.float32),
        'x1': data["input1"],
        'x2': np.array([1.0, 2.0], np.float32),
        'x3': np.array([[[1.0]], [[2.0]]], np.float32),
        'x4': np.array([[[1.0]], [[2.0]]], np.float32),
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
    (data["expected0"], 0, True),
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
