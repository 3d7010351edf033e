#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Wrong result in reshape, greater, where, max_pool_indices on uint8
# Seen with torchjit 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch

here = Path(__file__).parent
data = np.load(here / "repro.npz")

F = torch.ops.aten

def model(x0, x1, x2):  # u8[1, 2, 2, 6] stored in axis order [0, 2, 3, 1], u8[6, 2, 2, 3, 2], u8[2]
    v1 = x0.reshape((1, 2, 2, 3, 2))
    v4 = v1 > 1
    v6 = torch.where(v4, x2, x1)
    v7 = F.max_pool3d_with_indices(v6, (2, 2, 2), (1, 1, 1), (1, 1, 1), (1, 1, 1), True)[1]
    return (v7,)

# An equivalent graph, which comes out right.
F = torch.ops.aten

def passing(x0, x1, x2):  # u8[1, 2, 2, 6] stored in axis order [0, 2, 3, 1], u8[6, 2, 2, 3, 2], u8[2]
    v3 = x0.reshape((1, 2, 2, 3, 2))
    v4 = v3.reshape((24,))
    v5 = v4.reshape((1, 2, 2, 3, 2))
    v7 = v5 > 1
    v8 = torch.where(v7, x2, x1)
    v9 = F.max_pool3d_with_indices(v8, (2, 2, 2), (1, 1, 1), (1, 1, 1), (1, 1, 1), True)[1]
    return (v9,)

def inputs():
    return {
        'x0': np.array([[[[5, 6, 6, 4, 4, 3], [1, 4, 0, 7, 3, 2]], [[5, 4, 1, 7, 0, 1], [4, 2, 0, 4, 0, 3]]]],
            np.uint8).transpose(0, 2, 3, 1).copy().transpose(0, 3, 1, 2),
        'x1': data["input1"],
        'x2': np.array([1, 2], np.uint8),
    }

def tensors(inputs):
    return [torch.from_numpy(x) for x in inputs.values()]

def run(model, inputs, optimise):
    torch.set_num_threads(1)
    if optimise:
        torch.jit.enable_onednn_fusion(False)
        model = torch.jit.script(model)
        for _ in range(2):  # The executor profiles a run before it fuses.
            model(*(x.clone() for x in tensors(inputs)))
    return [y.numpy() for y in model(*tensors(inputs))]

# For each output: its values, the most that rounding can move them, and which are determined.
expected = [
    (data["expected0"], 0, data["compared0"]),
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
