"""
Bug: A quantised AveragePool with dilations fails to load
Kind: error
Cause: QDQSelectorActionTransformer copies the attribute to QLinearAveragePool, which does not have it
Source: mutant
Report: https://github.com/microsoft/onnxruntime/issues/26528
"""
# Seen with onnxruntime 1.32.0, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
model (int8[1,1,3,5] x0) => (int8[1,1,1,1] y0) 
   <float c0 =  {0.0625}, int8 c1 =  {-128}, float c2 =  {0.0625}, int8 c3 =  {0}>
{
   v0 = DequantizeLinear (x0, c0, c1)
   v1 = AveragePool <kernel_shape: ints = [3, 3], strides: ints = [2, 2], pads: ints = [0, 0, 0, 0], dilations: ints = [1, 2], ceil_mode: int = 0, count_include_pad: int = 1> (v0)
   y0 = QuantizeLinear (v1, c2, c3)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[1, 2, 3, 4, 5], [6, 7, 8, 9, 10], [11, 12, 13, 14, 15]]]], np.int8),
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
