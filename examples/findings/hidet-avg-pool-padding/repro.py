#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Wrong result in avg_pool on float32
# Seen with hidet 0.6.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import ctypes
import hidet
import onnx
from hidet.graph.impl import dlpack

here = Path(__file__).parent

# model.onnx, opset 17, takes (x0: f32[1, 1, 1, 2]):
#   y0 = AveragePool(x0, kernel_shape=[2, 2], strides=[1, 1], pads=[1, 0, 0, 0], ceil_mode=0, count_include_pad=0)
#   return y0
model = (here / "model.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([[[[1.0, 2.0]]]], np.float32),
    }

# NumPy now gives a null pointer as the shape of a tensor of rank 0.
dlpack.read_longs = lambda start, count: ctypes.cast(start, ctypes.POINTER(ctypes.c_int64))[:count]
hidet.Tensor.cuda = lambda tensor: tensor  # The importer sends every constant to the GPU.

def run(model, inputs, optimise):
    tensors = [hidet.asarray(x, device="cpu") for x in inputs.values()]
    symbols = list(map(hidet.symbol_like, tensors))
    module = hidet.graph.frontend.from_onnx(onnx.load_from_string(model))
    graph = hidet.trace_from(module.graph(*symbols), symbols)
    return [y.cpu().numpy() for y in (hidet.graph.optimize(graph) if optimise else graph).forward(tensors)]

# For each output: its values, the most that rounding can move them, and which are determined.
expected = [
    (np.array([[[[1.5]]]], np.float32), 0, True),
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
