"""
Bug: A sum over an empty axis returns uninitialised memory
Kind: wrong result
Cause: LowerInitBlock zeroes the result in the first iteration of the reduction's loop, which never runs
Source: fresh graph
Report: https://github.com/apache/tvm/issues/19578
"""
# Seen with tvm 0.27.0.post1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import onnx
import ctypes
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
model (float[0,500] x0) => (float[500] y0) 
   <int64[1] c0 =  {0}>
{
   y0 = ReduceSum <keepdims: int = 0> (x0, c0)
}
""").SerializeToString()

inputs = {
    'x0': np.zeros((0, 500), np.float32),
}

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

proto, device = (onnx.load_from_string(model), tvm.device('cpu'))
machine, arrays = (relax.VirtualMachine(build(proto), device), list(inputs.values()))
ctypes.CDLL(None).mallopt(-6, 0xBF)  # M_PERTURB: glibc fills new memory with bytes of 0x40, which read as 3.004.
results = machine['main'](*(tvm.runtime.tensor(x, device) for x in arrays))
outputs = results if len(proto.graph.output) > 1 else [results]
outputs = [y.numpy() for y in outputs]

actual = outputs[0][:5]
expected = np.full((5,), 0.0, np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
