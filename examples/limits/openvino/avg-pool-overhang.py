"""
Bug: AveragePool with `ceil_mode` and `count_include_pad` counts the part of a window that lies beyond the
    padding
Kind: wrong result
Cause: ONNX does not say whether that part counts: its reference implementation counts it, and ONNX Runtime
    does not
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
model (float[1,1,5,1] x0) => (float[1,1,2,1] y0) {
   y0 = AveragePool <kernel_shape: ints = [4, 4], strides: ints = [2, 2], pads: ints = [1, 1, 2, 2], dilations: ints = [2, 1], ceil_mode: int = 1, count_include_pad: int = 1> (x0)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[1.0], [2.0], [3.0], [4.0], [5.0]]]], np.float32),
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
expected = np.array([[[[0.375], [0.5]]]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 1.6e-07, equal_nan=True) else 1)
