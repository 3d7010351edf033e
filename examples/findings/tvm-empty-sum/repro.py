#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Wrong result in 10 operators up to reduce_sum on float16
# Seen with tvm 0.27.0.post1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

here = Path(__file__).parent

# model.onnx, opset 20, takes (x0: f16[0, 5], x1: f16[0, 5], x2: f16[1, 0]):
#   c0 = i64[1] {0}
#   c1 = i64[1] {1}
#   c2 = i64[1] {1}
#   c3 = i64[1] {1}
#   c4 = f16[] {4}
#   c5 = f16[] {0}
#   c6 = f16[] {0}
#   c7 = f16[] {0}
#   c8 = f16[] {1}
#   c9 = f16[] {0}
#   c10 = f16[] {0}
#   c11 = f16[] {0}
#   v0 = Neg(x0)
#   y0 = ReduceSum(v0, c0, keepdims=0)
#   v1 = Concat(x1, axis=1)
#   v2 = Cast(v0, to=float32)
#   v3 = ReduceMean(v2, c1, keepdims=1)
#   v4 = Sub(v2, v3)
#   v5 = Mul(v4, v4)
#   v6 = ReduceMean(v5, c2, keepdims=1)
#   y1 = Cast(v6, to=float16)
#   v7 = ReduceSum(v1, c3, keepdims=0)
#   v8 = Round(v7)
#   y2 = Sin(v8)
#   v9 = Mod(y2, c4, fmod=1)
#   v10 = Equal(v9, c5)
#   v11 = Not(v10)
#   v12 = Less(y2, c6)
#   v13 = Less(c4, c7)
#   v14 = Xor(v12, v13)
#   v15 = And(v11, v14)
#   v16 = Add(v9, c4)
#   y3 = Where(v15, v16, v9)
#   v17 = Mod(y0, c8, fmod=1)
#   v18 = Equal(v17, c9)
#   v19 = Not(v18)
#   v20 = Less(y0, c10)
#   v21 = Less(c8, c11)
#   v22 = Xor(v20, v21)
#   v23 = And(v19, v22)
#   v24 = Add(v17, c8)
#   y4 = Where(v23, v24, v17)
#   y5 = Round(x2)
#   return y0, y1, y2, y3, y4, y5
model = (here / "model.onnx").read_bytes()

def inputs():
    return {
        'x0': np.zeros((0, 5), np.float16),
        'x1': np.zeros((0, 5), np.float16),
        'x2': np.zeros((1, 0), np.float16),
    }

def run(model, inputs, optimise):
    device = tvm.device("cpu")
    target = tvm.target.Target.from_device(device)
    module = relax.transform.DecomposeOpsForInference()(from_onnx(onnx.load_from_string(model)))
    if optimise:
        module = relax.transform.CanonicalizeBindings()(module)
        module = relax.transform.EliminateCommonSubexpr()(module)
        module = relax.transform.ReorderPermuteDimsAfterConcat()(module)
        module = relax.transform.ReorderTakeAfterMatmul()(module)
        module = relax.transform.AdjustMatmulOrder()(module)
        module = relax.transform.CombineParallelMatmul()(module)
        module = relax.transform.FuseTransposeMatmul()(module)
        module = relax.transform.DeadCodeElimination()(module)
        with tvm.transform.PassContext(opt_level=3):
            executable = tvm.compile(module, target, relax_pipeline=relax.get_default_pipeline(target))
    else:
        executable = tvm.compile(module, target)
    tensors = [tvm.runtime.tensor(x, device) for x in inputs.values()]
    outputs = relax.VirtualMachine(executable, device)["main"](*tensors)
    outputs = [outputs] if hasattr(outputs, "numpy") else outputs
    return [y.numpy() for y in outputs]

# For each output: its values, the most that rounding can move them, and which are determined.
expected = [
    (np.full((5,), 0.0, np.float16), 0, True),
    (np.zeros((0, 1), np.float16), 0, True),
    (np.zeros((0,), np.float16), 0, True),
    (np.zeros((0,), np.float16), 0, True),
    (np.full((5,), 0.0, np.float16), 0, True),
    (np.zeros((1, 0), np.float16), 0, True),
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
