"""
Bug: A MaxPool or a Conv between int4 quantisers fails to load, and so does a Gemm of dequantised int32
Kind: error
Cause: QDQSelectorActionTransformer accepts types for operators that do not take them
Source: fresh graph
Report: none found
"""
# Seen with onnxruntime 1.32.0, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
model (int8[1,1,4,4] x0) => (float[1,1,1,1] y0) 
   <float c0 =  {0.592}, int4 c1 = {8}>
{
   v0 = Cast <to: int = 22> (x0)
   v1 = DequantizeLinear (v0, c0, c1)
   y0 = MaxPool <kernel_shape: ints = [4, 4], strides: ints = [4, 4], pads: ints = [0, 0, 0, 0], ceil_mode: int = 0> (v1)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[1, 2, 3, 4], [5, 6, 7, -8], [-7, -6, -5, -4], [-3, -2, -1, 0]]]], np.int8),
}

# Without optimisation, it runs.
options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

try:
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
    options.add_session_config_entry('session.x64quantprecision', '1')
    options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
    session = ort.InferenceSession(model, options, **choices)
    outputs = session.run(None, inputs)
except Exception:
    traceback.print_exc()
    sys.exit(1)
