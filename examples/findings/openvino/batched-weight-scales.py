"""
Bug: A quantised MatMul with a batch of weights and a scale for each column gives garbage after the first
    batch
Kind: wrong result
Cause: It becomes an int8 FullyConnected, which reads past the scales as if each batch had its own (inferred);
    it is right with a single scale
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
<ir_version: 9, opset_import: ["" : 20]>
model (float[2,1,2] x0) => (float[2,1,2] y0) 
   <float c0 =  {0.125}, uint8 c1 =  {0}, float[2] c3 =  {1,2}, int8[2] c4 =  {0,0}, int8[2,2,2] c2 =  {1,2,3,4,5,6,7,8}>
{
   v0 = QuantizeLinear (x0, c0, c1)
   v1 = DequantizeLinear (v0, c0, c1)
   v2 = DequantizeLinear <axis: int = 2> (c2, c3, c4)
   y0 = MatMul (v1, v2)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[1.0, 2.0]], [[3.0, 4.0]]], np.float32),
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
expected = np.array([[[7.0, 20.0]], [[43.0, 100.0]]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
