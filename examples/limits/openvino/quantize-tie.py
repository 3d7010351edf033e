"""
Bug: QuantizeLinear with an odd zero point rounds an exact tie the other way than ONNX says
Kind: wrong result
Cause: A limit of accuracy, of one step and only at ties: the importer's FakeQuantize by its definition rounds
    after the zero point is added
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
model (float[1] x0) => (int8[1] y0) 
   <float c0 =  {2}, int4 c1 = {1}>
{
   v0 = QuantizeLinear (x0, c0, c1)
   y0 = Cast <to: int = 3> (v0)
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

actual = outputs[0]
expected = np.array([1], np.int8)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.array_equal(actual, expected) else 1)
