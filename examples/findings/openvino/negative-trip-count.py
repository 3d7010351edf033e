"""
Bug: A Loop with a trip count of -1 never ends
Kind: hang
Cause: The ONNX importer passes the count to OpenVINO's Loop, for which -1 means no limit; ONNX's pseudocode and
    its reference implementation run no iteration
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
import subprocess

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
model (float[1] x0, float[1] x1, int64 x2) => (float[1] y0) 
   <float c0 =  {1}>
{
   y0 = Loop (x2, "", x0) <body: graph = body (int64 v0, bool v1, float[1] v2) => (bool v6, float[1] v5) {
      v3 = Mul (v2, c0)
      v4 = Add (v3, x1)
      v5 = Identity (v4)
      v6 = Identity (v1)
   }>
}
""").SerializeToString()

inputs = {
    'x0': np.array([1.0], np.float32),
    'x1': np.array([1.0], np.float32),
    'x2': np.array(-1, np.int64),
}

def import_openvino():
    sys.modules['openvino.tools.ovc'] = None
    return importlib.import_module('openvino')
ov = import_openvino()
core = ov.Core()

if "child" not in sys.argv:  # It may die, or never end.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout=20).returncode
    except subprocess.TimeoutExpired:
        status = "none after 20 s"
    print("exit status:", status)
    sys.exit(status if status in (0, 2) else 1)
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
