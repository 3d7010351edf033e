#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Wrong result in conv on float32
# Seen with torchjit 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch

here = Path(__file__).parent
data = np.load(here / "repro.npz")

F = torch.ops.aten

c1 = torch.tensor(data["c1"])

def model(x0, c1):  # f32[5, 1, 2, 5]
    v2 = F.conv2d(x0, c1, stride=(1, 2), padding=(0, 0), dilation=(1, 1), groups=1)
    return (v2,)

model.__defaults__ = (c1,)

# An equivalent graph, which comes out right.
F = torch.ops.aten

d1 = torch.tensor(data["d1"])

def passing(x0, d1):  # f32[5, 1, 2, 5]
    v2 = x0.transpose(2, 3)
    v3 = d1.transpose(2, 3)
    v4 = F.conv2d(v2, v3, stride=(2, 1), padding=(0, 0), dilation=(1, 1), groups=1)
    v5 = v4.transpose(2, 3)
    return (v5,)

passing.__defaults__ = (d1,)

def inputs():
    return {
        'x0': np.array([[[[1.0, 2.0, 3.0, 4.0, 5.0], [6.0, 7.0, 8.0, 9.0, 10.0]]], [[[11.0, 12.0, 13.0, 14.0,
            15.0], [16.0, 17.0, 18.0, 19.0, 20.0]]], [[[21.0, 22.0, 23.0, 24.0, 25.0], [26.0,
            27.0, 28.0, 29.0, 30.0]]], [[[31.0, 32.0, 33.0, 34.0, 35.0], [36.0, 37.0, 38.0,
            39.0, 40.0]]], [[[41.0, 42.0, 43.0, 44.0, 45.0], [46.0, 47.0, 48.0, 49.0, 50.0]]]],
            np.float32),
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
    (np.array([[[[55.0], [130.0]], [[130.0], [330.0]], [[205.0], [530.0]], [[280.0], [730.0]],
            [[355.0], [930.0]]], [[[205.0], [280.0]], [[530.0], [730.0]], [[855.0], [1180.0]],
            [[1180.0], [1630.0]], [[1505.0], [2080.0]]], [[[355.0], [430.0]], [[930.0],
            [1130.0]], [[1505.0], [1830.0]], [[2080.0], [2530.0]], [[2655.0], [3230.0]]],
            [[[505.0], [580.0]], [[1330.0], [1530.0]], [[2155.0], [2480.0]], [[2980.0],
            [3430.0]], [[3805.0], [4380.0]]], [[[655.0], [730.0]], [[1730.0], [1930.0]],
            [[2805.0], [3130.0]], [[3880.0], [4330.0]], [[4955.0], [5530.0]]]], np.float32), 0, True),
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
