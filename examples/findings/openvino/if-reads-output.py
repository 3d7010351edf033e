"""
Bug: If returns a branch's operand in place of its result, when that operand is an output of the model too
Kind: wrong result
Cause: The ONNX importer adds such an outer value to the branch's results, and If's output is taken from the
    wrong one
Source: variant
Report: none found
"""
# Seen with openvino 2026.5.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import onnx
import importlib

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
model (float[1] x0) => (float[1,1] y0, float[1,1] y1) 
   <int64[2] c0 =  {1,1}, bool c1 =  {1}>
{
   y0 = Reshape (x0, c0)
   y1 = If (c1) <then_branch: graph = then_branch () => (float[1,1] v1) {
      v0 = Neg (y0)
      v1 = Identity (v0)
   }, else_branch: graph = else_branch () => (float[1,1] v3) {
      v2 = Neg (y0)
      v3 = Identity (v2)
   }>
}
""").SerializeToString()

inputs = {
    'x0': np.array([1.0], np.float32),
}

def import_openvino():
    sys.modules['openvino.tools.ovc'] = None
    return importlib.import_module('openvino')
ov = import_openvino()
core = ov.Core()

config: dict[str, object] = {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': 1, 'ENABLE_CPU_PINNING': False}
graph = core.read_model(model)
count = len(graph.outputs)
built = core.compile_model(graph, 'CPU', config)
request, count = (built.create_infer_request(), count)
for port in request.model_inputs:
    name, = port.names & inputs.keys()
    tensor = request.get_tensor(port)
    if port.get_partial_shape().is_dynamic:
        tensor.shape = list(inputs[name].shape)
    tensor.data[...] = inputs[name].view(tensor.data.dtype)
request.infer()
outputs = request.output_tensors[:count]
outputs = [y.data.copy() for y in outputs]

actual = outputs[1]
expected = np.array([[-1.0]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
