"""
Bug: A Gather of a Range whose length is computed from a shape does not compile when fused, if a Concat reads
    it and a Split
Kind: error
Cause: FuseOps orders its groups without regard to symbolic sizes, and puts the Range before the `match_cast`
    that defines its length
Source: variant
Report: https://github.com/apache/tvm/issues/20195
"""
# Seen with tvm 0.27.0.post1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
model (float[16,1,1,15] x0) => (float[16,1,1,15] y0) 
   <int64[2] c0 =  {8,8}, int64 c1 =  {0}, int64 c2 =  {8}, int64 c3 =  {1}>
{
   v0, v1 = Split <axis: int = 0> (x0, c0)
   v2 = Shape (x0)
   v3 = Gather (v2, c1)
   v4 = Range (c2, v3, c3)
   v5 = Gather <axis: int = 0> (x0, v4)
   y0 = Concat <axis: int = 0> (v0, v5)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[0.0, 2.0, 2.0, 3.0, 2.0, 0.0, 0.0, 3.0, -3.0, -1.0, 1.0, -2.0, -3.0, 0.0, -1.0]]],
            [[[3.0, 1.0, -2.0, -2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0, -2.0, 3.0, -3.0, -3.0,
            1.0]]], [[[0.0, 0.0, 0.0, -2.0, 1.0, -1.0, 0.0, -2.0, 2.0, 2.0, 0.0, 2.0, 2.0, -3.0,
            -3.0]]], [[[2.0, 0.0, -2.0, -3.0, -3.0, 2.0, 1.0, 0.0, -2.0, 0.0, -2.0, -2.0, 1.0,
            -1.0, 0.0]]], [[[2.0, -1.0, 0.0, 0.0, -2.0, 3.0, 2.0, -3.0, -1.0, -1.0, 3.0, 2.0,
            -2.0, -1.0, -1.0]]], [[[1.0, 0.0, 0.0, -1.0, -2.0, 0.0, 0.0, 2.0, 2.0, -1.0, -2.0,
            0.0, 1.0, -1.0, 1.0]]], [[[0.0, -1.0, 2.0, 3.0, -2.0, 1.0, 1.0, 0.0, -1.0, -2.0,
            1.0, 0.0, -3.0, -2.0, -1.0]]], [[[0.0, 2.0, 2.0, -2.0, -2.0, -2.0, -1.0, 2.0, 3.0,
            3.0, 0.0, 0.0, 0.0, -2.0, -1.0]]], [[[0.0, -2.0, 0.0, -1.0, 0.0, 2.0, -1.0, -1.0,
            -2.0, 1.0, -3.0, 3.0, 0.0, 3.0, 1.0]]], [[[0.0, -2.0, 0.0, 1.0, 2.0, -3.0, -2.0,
            0.0, -3.0, 1.0, 1.0, -2.0, 2.0, -1.0, 0.0]]], [[[-3.0, 0.0, 2.0, -3.0, -1.0, 3.0,
            2.0, 2.0, 0.0, 0.0, -3.0, 0.0, -1.0, 0.0, -2.0]]], [[[-1.0, -3.0, 0.0, 1.0, 3.0,
            1.0, 3.0, -1.0, 2.0, -1.0, 0.0, 1.0, 0.0, 2.0, -3.0]]], [[[-1.0, 3.0, 2.0, 3.0,
            -3.0, 1.0, -3.0, 2.0, 3.0, -2.0, 3.0, -3.0, -3.0, 0.0, 1.0]]], [[[-1.0, 0.0, -2.0,
            0.0, 3.0, 1.0, 0.0, 0.0, 1.0, -2.0, 0.0, -1.0, 1.0, 0.0, 3.0]]], [[[1.0, 0.0, 2.0,
            -2.0, 0.0, -2.0, 3.0, 1.0, 1.0, 0.0, -1.0, 3.0, 0.0, 0.0, -3.0]]], [[[3.0, 0.0,
            -3.0, 3.0, 0.0, -1.0, 2.0, 1.0, 1.0, -1.0, 1.0, 1.0, 2.0, -3.0, 0.0]]]], np.float32),
}

def to_relax(proto):
    return relax.transform.DecomposeOpsForInference()(from_onnx(proto))
def compile_plainly(module, target):
    return tvm.compile(module, target)
def build(proto):
    module, target = (to_relax(proto), tvm.target.Target.from_device(tvm.device('cpu')))
    return compile_plainly(module, target)

# Without optimisation, it runs.
proto, device = (onnx.load_from_string(model), tvm.device('cpu'))
machine, arrays = (relax.VirtualMachine(build(proto), device), list(inputs.values()))
results = machine['main'](*(tvm.runtime.tensor(x, device) for x in arrays))
outputs = results if len(proto.graph.output) > 1 else [results]
outputs = [y.numpy() for y in outputs]

REWRITES = ['CanonicalizeBindings', 'EliminateCommonSubexpr', 'ReorderPermuteDimsAfterConcat', 'ReorderTakeAfterMatmul', 'AdjustMatmulOrder', 'CombineParallelMatmul', 'FuseTransposeMatmul', 'DeadCodeElimination']
def to_relax(proto):
    return relax.transform.DecomposeOpsForInference()(from_onnx(proto))
def compile_optimised(module, target, disabled_passes):
    for name in REWRITES:
        if name not in disabled_passes:
            module = getattr(relax.transform, name)()(module)
    with tvm.transform.PassContext(opt_level=3, disabled_pass=disabled_passes):
        return tvm.compile(module, target, relax_pipeline=relax.get_default_pipeline(target))
def build(proto):
    module, target = (to_relax(proto), tvm.target.Target.from_device(tvm.device('cpu')))
    return compile_optimised(module, target, list(()))

try:
    proto, device = (onnx.load_from_string(model), tvm.device('cpu'))
    machine, arrays = (relax.VirtualMachine(build(proto), device), list(inputs.values()))
    results = machine['main'](*(tvm.runtime.tensor(x, device) for x in arrays))
    outputs = results if len(proto.graph.output) > 1 else [results]
    outputs = [y.numpy() for y in outputs]
except Exception:
    traceback.print_exc()
    sys.exit(1)
