#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Wrong result in gemm on float32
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
c2 = torch.tensor(data["c2"])

def model(x0, c1, c2):  # f32[0, 1]
    v3 = torch.addmm(c2, x0.t(), c1.t(), beta=1.0, alpha=1.0)
    return (v3,)

model.__defaults__ = (c1, c2,)

def inputs():
    return {
        'x0': np.zeros((0, 1), np.float32),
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
    (np.array([[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0,
            16.0, 17.0]], np.float32), 0, True),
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
sys.exit(0 if agrees("actual", run(model, inputs(), optimise=True)) else 1)
