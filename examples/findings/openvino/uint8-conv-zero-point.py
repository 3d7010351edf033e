"""
Bug: A quantised convolution with uint8 weights does not compile if its input has a zero point
Kind: error
Cause: The optimised Convolution node finds no executor; it runs unoptimised, with int8 weights, or with a
    zero point of 0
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
model (uint8[1,1,1] x0) => (uint8[1,1,1] y0) 
   <float c0 =  {0.0625}, uint8 c1 =  {128}, float[1] c3 =  {1}, uint8[1] c4 =  {0}, uint8[1,1,1] c2 =  {1}, float c5 =  {0.125}, uint8 c6 =  {0}>
{
   v0 = DequantizeLinear (x0, c0, c1)
   v1 = DequantizeLinear <axis: int = 0> (c2, c3, c4)
   v2 = Conv <kernel_shape: ints = [1], strides: ints = [1], pads: ints = [0, 0], dilations: ints = [2], group: int = 1> (v0, v1)
   y0 = QuantizeLinear (v2, c5, c6)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[1]]], np.uint8),
}

def import_openvino():
    sys.modules['openvino.tools.ovc'] = None
    return importlib.import_module('openvino')
ov = import_openvino()
core = ov.Core()

# Without optimisation, it runs.
config: dict[str, object] = {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': 1, 'ENABLE_CPU_PINNING': False}
graph = core.read_model(model)
count = len(graph.outputs)
steps = [op for op in graph.get_ordered_ops() if op.inputs() and op.get_type_name() != 'Result']
graph.add_results([ov.opset13.result(value) for op in steps for value in op.outputs()])
built = core.compile_model(graph, 'CPU', config | {'SNIPPETS_MODE': 'DISABLE'})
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

def import_openvino():
    sys.modules['openvino.tools.ovc'] = None
    return importlib.import_module('openvino')
ov = import_openvino()
core = ov.Core()

try:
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
except Exception:
    traceback.print_exc()
    sys.exit(1)
