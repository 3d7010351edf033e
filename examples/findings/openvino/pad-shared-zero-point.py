"""
Bug: A Pad after one DequantizeLinear changes the shape and values of another with the same zero point
Kind: wrong result
Cause: PadTransformation replaces the zero point by a padded one for all of its consumers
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
model (float[1,1] x0, uint8[1,1,2] x1) => (float[1,1] y0, float[1,3,1] y1) 
   <float c0 =  {9.536743e-07}, uint8 c1 =  {255}, float c2 =  {0.0625}, int64[6] c3 =  {0,1,0,0,0,0}, float c4 =  {1}>
{
   v0 = QuantizeLinear (x0, c0, c1)
   y0 = DequantizeLinear (v0, c0, c1)
   v1 = DequantizeLinear (x1, c2, c1)
   v2 = Transpose <perm: ints = [0, 2, 1]> (v1)
   y1 = Pad <mode: string = "constant"> (v2, c3, c4)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1.0]], np.float32),
    'x1': np.array([[[1, 2]]], np.uint8),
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

actual = outputs[0].dtype.name, outputs[0].shape
expected = 'float32', (1, 1)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if actual == expected else 1)
