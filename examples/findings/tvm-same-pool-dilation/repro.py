#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Wrong result in avg_pool, reduce_sum on float32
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

# model.onnx, opset 20, takes (x0: f32[1, 1, 2]):
#   c0 = i64[2] {1, 2}
#   v0 = AveragePool(x0, kernel_shape=[2], auto_pad="SAME_UPPER", dilations=[2])
#   y0 = ReduceSum(v0, c0, keepdims=0)
#   return y0
model = (here / "model.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([[[1.0, 2.0]]], np.float32),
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
    (np.array([3.0], np.float32), 0, True),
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
