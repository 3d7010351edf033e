"""
Bug: A batch norm after a sum scales along the wrong axis
Kind: wrong result
Cause: Fused into the Reduce kernel, a per-channel scale of a rank-2 result is indexed by the batch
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
model (float[2,6,1] x0) => (float[2,6] y0) 
   <int64[1] c0 =  {2}, float[6] c1 =  {-3.5,-2.25,1.5,2.75,-1.25,4}, float[6] c2 =  {2,-1,-1,1,1,1}, float[6] c3 =  {2,-1,1,-1,-1,-1}, float[6] c4 =  {1,1,1,1,1,1}>
{
   v0 = ReduceSum <keepdims: int = 0> (x0, c0)
   y0 = BatchNormalization <epsilon: float = 0.5> (v0, c1, c2, c3, c4)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[2.4375], [2.5], [0.8125], [1.90625], [2.21875], [1.75]], [[1.6875], [1.03125],
            [0.125], [-0.78125], [-2.5], [1.71875]]], np.float32),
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
expected = np.array([[0.7497396, -7.4299107, -1.2296396, 7.5255938, -2.2851229, 9.9814625], [2.893043,
            -4.7316446, -2.0716517, 1.4911737, 2.530931, 9.8794]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 1e-05, equal_nan=True) else 1)
