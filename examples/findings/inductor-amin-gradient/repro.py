#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Wrong result in sub, reduce_min, gradient on float16
# Seen with pt2 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch
import torch.nn.functional as F

def model_forward(x0, x1, x2):  # f16[2], f16[1], f16[]
    v2 = x0 - x1
    v3 = v2.amin()
    return (v3,)

def model(x0, x1, x2, forward=model_forward):
    x0.requires_grad_()
    ys = forward(x0, x1, x2)
    [grad0_x0] = torch.autograd.grad(ys[0], [x0], x2)
    return [grad0_x0]

def inputs():
    return {
        'x0': np.array([-3.0, -4.0], np.float16),
        'x1': np.array([2.58], np.float16),
        'x2': np.array(2.69, np.float16),
    }

def run(model, inputs, optimise):
    torch.set_num_threads(1)
    tensors = [torch.from_numpy(x) for x in inputs.values()]
    [forward] = model.__defaults__
    forward = torch.compile(forward, fullgraph=True) if optimise else forward
    outputs = [y.detach() for y in model(*tensors, forward)]
    return [y.numpy() for y in outputs]

# For each output: its values, the most that rounding can move them, and which are determined.
expected = [
    (np.array([0.0, 2.69], np.float16), 0.19, True),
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
