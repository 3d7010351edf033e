"""
Bug: Two Gathers of Ranges whose lengths are computed from shapes do not compile when fused
Kind: error
Cause: FuseOps passes one symbolic size both as a scalar and in a shape, and FuseTIR then fails the check in
    `RenewDefs` that a variable is defined once
Source: fresh graph
Report: none found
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
model (int64[376] x0) => (int64[137] y0) 
   <int64 c0 =  {0}, int64 c1 =  {307}, int64 c2 =  {1}, int64 c3 =  {0}, int64 c4 =  {1}, int64 c5 =  {1}>
{
   v0 = Shape (x0)
   v1 = Gather (v0, c0)
   v2 = Range (c1, v1, c2)
   v3 = Gather <axis: int = 0> (x0, v2)
   v4 = Concat <axis: int = 0> (v3, v3)
   v5 = Shape (v4)
   v6 = Gather (v5, c3)
   v7 = Range (c4, v6, c5)
   y0 = Gather <axis: int = 0> (v4, v7)
}
""").SerializeToString()

inputs = {
    'x0': np.array([1, -1, -1, -1, -1, 2, 2, 1, 1, 1, 0, 2, 0, 0, 0, 0, 0, -1, 1, 1, 2, 1, -1, 2, 0, -1,
            2, -1, -1, 1, 0, 0, 1, -1, 1, 1, 0, 2, 0, 1, -1, 1, 1, 2, 1, 2, -1, 2, 1, 0, -1, 0,
            0, 0, 2, 2, 2, 2, 2, -1, 0, -1, -1, 2, 1, -1, 0, 2, 1, 0, 2, -1, -1, 2, 0, 2, 0, 1,
            2, 0, 0, -1, -1, -1, 2, 2, 0, 2, 1, -1, 0, 1, 0, 0, 1, -1, 2, -1, 2, 0, 1, -1, 0, 0,
            -1, 2, -1, 2, 1, 1, 1, 2, 2, 2, 0, 0, 0, 0, 1, 0, 2, -1, 1, 2, 2, -1, 1, 0, -1, 2,
            1, 2, 1, 0, -1, 2, 0, 2, 0, 2, 0, 2, 1, 0, 0, 1, -1, -1, -1, 1, 1, 1, 0, 2, 1, 1, 1,
            1, -1, 1, 2, 1, -1, 0, 2, 1, 1, 2, 0, 0, -1, -1, 0, 1, -1, 0, -1, 0, -1, 1, 1, 2, 2,
            1, 2, 0, 2, 0, 2, 1, 0, 1, -1, 0, 2, 0, -1, 1, -1, 2, 0, 2, 0, -1, 1, 2, 1, -1, -1,
            0, -1, 1, -1, 0, 1, 0, 1, 0, 1, 0, 2, 2, -1, 1, 1, -1, 0, 2, 0, -1, 2, 0, 2, -1, 0,
            0, 2, 2, 0, -1, 0, -1, 2, -1, 2, 2, 2, 2, 0, 0, 2, -1, 1, 0, 2, 0, 0, 1, 0, -1, 1,
            2, 1, 2, 2, 1, 2, 1, 1, 1, 0, 2, -1, -1, 1, 0, 0, 2, -1, -1, 1, 0, 2, 0, 2, -1, 1,
            2, -1, -1, -1, 1, -1, 1, 2, 1, 2, -1, 1, 2, -1, 0, 1, 2, 2, -1, 2, 2, 0, 2, 0, -1,
            1, 1, 0, 1, 1, 0, 2, 0, -1, 0, 2, 1, 0, 1, 0, 2, 1, 1, 2, 1, 2, -1, 1, 0, 0, -1, -1,
            1, 2, 1, 1, 2, -1, 0, 1, 2, -1, 2, 2, 0, -1, 1, 0, 2, -1, 1, 1, 0, 0, -1, -1, 1, -1,
            0, 1, 1, 0, 2, 2, 0, 2, -1, -1, -1], np.int64),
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
