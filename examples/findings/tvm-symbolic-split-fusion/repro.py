#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in split, neg, pad on float32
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

# model.onnx, opset 20, takes (x0: f32[n2, 1, 1, 1]):
#   c0 = i64[2] {1, 1}
#   c1 = i64[8] {0, 0, 0, 0, 1, 0, 0, 0}
#   c2 = f32[] {0}
#   v0, v1 = Split(x0, c0, axis=0)
#   v2 = Neg(v0)
#   y0 = Pad(v2, c1, c2, mode="constant")
#   return y0
model = (here / "model.onnx").read_bytes()

# An equivalent graph, which comes out right.
# passing.onnx, opset 20, takes (x0: f32[n2, 1, 1, 1]):
#   c0 = i64[] {0}
#   c1 = i64[] {1}
#   c2 = i64[] {1}
#   c3 = i64[5] {1, 1, 1, 1, 1}
#   c4 = i64[1] {0}
#   c5 = i64[8] {0, 0, 0, 0, 1, 0, 0, 0}
#   c6 = f32[] {0}
#   v0 = Range(c0, c1, c2)
#   v1 = Gather(x0, v0, axis=0)
#   v2 = Neg(v1)
#   v3 = Reshape(v2, c3)
#   v4 = Squeeze(v3, c4)
#   v5 = Pad(v4, c5, c6, mode="constant")
#   v6 = Transpose(v5, perm=[0, 1, 3, 2])
#   v7 = Cast(v6, to=float32)
#   y0 = Transpose(v7, perm=[0, 1, 3, 2])
#   return y0
passing = (here / "passing.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([[[[1.0]]], [[[2.0]]]], np.float32),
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

print("unoptimised:", run(model, inputs(), optimise=False))
print("equivalent graph:", run(passing, inputs(), optimise=True))
print("expected: no exception")
try:
    run(model, inputs(), optimise=True)
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")
