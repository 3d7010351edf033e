"""
Bug: An operator after an If on symbolic sizes does not compile
Kind: error
Cause: Passes that rewrite patterns, such as ReorderTakeAfterMatmul, erase the shape of the If's result though
    nothing matches, and the operator then reaches code generation unlowered
Source: variant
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
model (float[n2,1,1,1] x0, bool x1) => (float[?,1,1,1] y0) {
   v3 = If (x1) <then_branch: graph = then_branch () => (float[2,1,1,1] v0) {
      v0 = Identity (x0)
   }, else_branch: graph = else_branch () => (float[2,1,1,1] v2) {
      v1 = Neg (x0)
      v2 = Identity (v1)
   }>
   y0 = Neg (v3)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[0.0]]], [[[0.0]]]], np.float32),
    'x1': np.array(True, bool),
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
