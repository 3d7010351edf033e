"""
Bug: A MatMul with a transposed operand and a symbolic number of columns does not compile if a constant vector
    is added to it; without the Transpose, the addition is silently lost
Kind: error
Cause: The CPU plug-in fuses the Add into the MatMul as a per-channel operation though the number of channels
    is unknown, and `DnnlPostOpsComposer::appendBinary` finds 0 channels; that the lost addition has the same
    cause is inferred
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
model (float[n2,n2] x0) => (float[?,?] y0) 
   <float[2] c0 =  {1,2}>
{
   v0 = Transpose <perm: ints = [1, 0]> (x0)
   v1 = MatMul (x0, v0)
   y0 = Add (v1, c0)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1.0, 2.0], [3.0, 4.0]], np.float32),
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
