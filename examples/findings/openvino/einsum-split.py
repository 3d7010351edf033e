"""
Bug: An identity Einsum after a node with two outputs does not compile
Kind: error
Cause: EinsumDecomposition replaces the Einsum by its operand's whole node, not by one output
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
model (float[2,1,1] x0) => (float[2,1,1] y0) 
   <int64[1] c0 =  {0}, int64[1] c1 =  {1}, int64[1] c2 =  {0}, int64[1] c3 =  {1}, int64[1] c4 =  {1}, int64[1] c5 =  {2}, int64[1] c6 =  {0}, int64[1] c7 =  {1}>
{
   v0 = Slice (x0, c0, c1, c2, c3)
   v1 = Einsum <equation: string = "abc->abc"> (v0)
   v2 = Slice (x0, c4, c5, c6, c7)
   y0 = Concat <axis: int = 0> (v1, v2)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[1.0]], [[2.0]]], np.float32),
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
