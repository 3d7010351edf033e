"""
Bug: A strided, padded 1x1 convolution after an elementwise operator has the wrong shape
Kind: wrong result
Cause: ConvStridesPropagation moves the stride into a MaxPool before it, and ignores the padding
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
model (float[8,1,1,1] x0) => (float[8,1,1,1] y0) 
   <float c0 =  {-1}, float c1 =  {4}, float[1,1,1,1] c2 =  {2}, float[1] c3 =  {0.16235352}>
{
   v0 = Clip (x0, c0, c1)
   y0 = Conv <kernel_shape: ints = [1, 1], strides: ints = [2, 2], pads: ints = [0, 0, 1, 1], dilations: ints = [2, 2], group: int = 1> (v0, c2, c3)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[28.125]]], [[[66.0]]], [[[206.25]]], [[[159.375]]], [[[103.0]]], [[[150.0]]],
            [[[9.375]]], [[[116.0]]]], np.float32),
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
expected = 'float32', (8, 1, 1, 1)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if actual == expected else 1)
