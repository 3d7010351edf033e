"""
Bug: A DequantizeLinear of int8 and then a Transpose fail to load at opset 23, with a type error
Kind: error
Cause: QDQS8ToU8Transformer changes a QuantizeLinear's zero point to uint8, but not its output_dtype
Source: mutant
Report: https://github.com/microsoft/onnxruntime/issues/25526
"""
# Seen with onnxruntime 1.32.0, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 11, opset_import: ["" : 23]>
model (int8[1,1,1,1] x0) => (float[1,1,1,1] y0) 
   <float c0 =  {0.45385742}, int8 c1 =  {1}>
{
   v0 = DequantizeLinear (x0, c0, c1)
   y0 = Transpose <perm: ints = [3, 1, 2, 0]> (v0)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[1]]]], np.int8),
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
