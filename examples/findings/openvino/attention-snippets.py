"""
Bug: An attention whose key is a one-element constant does not compile
Kind: error
Cause: Snippets takes the pattern, then fails its own check "Layout rank can't be larger than tensor rank"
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
model (float[1,1,1,1] x0, float[1,1,1,1] x1) => (float[1,1,1,1] y0) 
   <float[1,1,1,1] c0 =  {1}, float c1 =  {1}, int64[2] c2 =  {1,1}, int64 c3 =  {1}>
{
   v0 = Transpose <perm: ints = [0, 1, 3, 2]> (c0)
   v1 = MatMul (x0, v0)
   v2 = Mul (v1, c1)
   v3 = ConstantOfShape <value: tensor = float[1] {-inf}> (c2)
   v4 = Trilu (v3, c3)
   v5 = Add (v2, v4)
   v6 = Softmax <axis: int = 3> (v5)
   y0 = MatMul (v6, x1)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[1.0]]]], np.float32),
    'x1': np.array([[[[1.0]]]], np.float32),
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
