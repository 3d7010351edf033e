#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in max_pool, variance on float32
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

# model.onnx, opset 20, takes (x0: f32[1, 1, 1, n2]):
#   c0 = i64[3] {0, 1, 2}
#   c1 = i64[3] {0, 1, 2}
#   v0 = MaxPool(x0, kernel_shape=[1, 2], strides=[3, 3], pads=[0, 0, 0, 0], ceil_mode=1)
#   v1 = ReduceMean(v0, c0, keepdims=1)
#   v2 = Sub(v0, v1)
#   v3 = Mul(v2, v2)
#   y0 = ReduceMean(v3, c1, keepdims=1)
#   return y0
model = (here / "model.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([[[[1.0, 2.0]]]], np.float32),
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
print("expected: no exception")
try:
    run(model, inputs(), optimise=True)
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")
