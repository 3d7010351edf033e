"""
Bug: QuantizeLinear to int16 and back neither rounds nor saturates
Kind: wrong result
Cause: The CPU plug-in removes such 16-bit pairs on purpose, in FQStrippingTransformation
Source: fresh graph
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
<ir_version: 10, opset_import: ["" : 21]>
model (float[1,1,1,1] x0, float x1) => (float[1,1,1,1] y0) 
   <float c0 =  {1e-09}, int16 c1 =  {10543}>
{
   v0 = Add (x1, x0)
   v1 = QuantizeLinear (v0, c0, c1)
   y0 = DequantizeLinear (v1, c0, c1)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[1.0]]]], np.float32),
    'x1': np.array(1.0, np.float32),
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
expected = np.array([[[[2.2224e-05]]]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 5.8e-12, equal_nan=True) else 1)
