"""
Bug: AdjustMatmulOrder throws on a product times its own transpose
Kind: error
Cause: The rewritten bindings fail the check for cycles in `dataflow_expr_rewriter.cc`. With another tensor's
    transpose they pass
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
model (float[1,1,1,2] x0, float[1,1,1,2] x1, float[1,1,1,2] x2, float[1,1,1,2] x3) => (float[1,1,1,2] y0) 
   <float c0 =  {0.4082483}, float c1 =  {0.25}>
{
   v0 = Transpose <perm: ints = [0, 1, 3, 2]> (x1)
   v1 = MatMul (x0, v0)
   v2 = Mul (v1, c0)
   v3 = Softmax <axis: int = 3> (v2)
   v4 = MatMul (v3, x2)
   v5 = Transpose <perm: ints = [0, 1, 3, 2]> (v4)
   v6 = MatMul (v4, v5)
   v7 = Mul (v6, c1)
   v8 = Softmax <axis: int = 3> (v7)
   y0 = MatMul (v8, x3)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[1.0, 2.0]]]], np.float32),
    'x1': np.array([[[[1.0, 2.0]]]], np.float32),
    'x2': np.array([[[[1.0, 2.0]]]], np.float32),
    'x3': np.array([[[[1.0, 2.0]]]], np.float32),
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
