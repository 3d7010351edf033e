"""
Bug: ScatterElements writes to the wrong place when the indices are smaller than the data
Kind: wrong result
Cause: `topi.scatter_elements` uses a position in the flattened indices as one in the flattened data
Source: fresh graph
Report: https://github.com/apache/tvm/issues/20182, for Scatter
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
model (float[2,6,1] x0) => (float[2,6,1] y0) 
   <int64[2,1,1] c0 =  {0,0}, float[2,1,1] c1 =  {1,2}>
{
   y0 = ScatterElements <axis: int = 2> (x0, c0, c1)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[1.0], [2.0], [3.0], [4.0], [5.0], [6.0]], [[7.0], [8.0], [9.0], [10.0], [11.0],
            [12.0]]], np.float32),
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
results = machine['main'](*(tvm.runtime.tensor(x, device) for x in arrays))
outputs = results if len(proto.graph.output) > 1 else [results]
outputs = [y.numpy() for y in outputs]

actual = outputs[0]
expected = np.array([[[1.0], [2.0], [3.0], [4.0], [5.0], [6.0]], [[2.0], [8.0], [9.0], [10.0], [11.0],
            [12.0]]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
