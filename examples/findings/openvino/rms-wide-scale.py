"""
Bug: An RMS norm whose scale is wider than its input uses the first scale for all
Kind: wrong result
Cause: The scale is fused into the RMS node, whose result has the input's shape
Source: real model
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
model (float[1,1] x0) => (float[1,2] y0) 
   <float c0 =  {2}, int64[1] c1 =  {1}, float c2 =  {1e-12}, float[2] c3 =  {1,2}, float[2] c4 =  {1,2}>
{
   v0 = Pow (x0, c0)
   v1 = ReduceMean <keepdims: int = 1> (v0, c1)
   v2 = Add (v1, c2)
   v3 = Sqrt (v2)
   v4 = Div (x0, v3)
   v5 = Mul (v4, c3)
   y0 = Add (v5, c4)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1.0]], np.float32),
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

actual = outputs[0]
expected = np.array([[2.0, 4.0]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 2.2e-06, equal_nan=True) else 1)
