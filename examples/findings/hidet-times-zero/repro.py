#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in mul, neg on int32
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

# model.onnx, opset 17, takes (x0: i32[1]):
#   c0 = i32[] {0}
#   v0 = Mul(x0, c0)
#   y0 = Neg(v0)
#   return y0
model = (here / "model.onnx").read_bytes()

# An equivalent graph, which comes out right.
# passing.onnx, opset 17, takes (x0: i32[1]):
#   c0 = i32[] {0}
#   v0 = Neg(x0)
#   y0 = Mul(v0, c0)
#   return y0
passing = (here / "passing.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([1], np.int32),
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

print("unoptimised:", run(model, inputs(), optimise=False))
print("equivalent graph:", run(passing, inputs(), optimise=True))
print("expected: no exception")
try:
    run(model, inputs(), optimise=True)
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")
