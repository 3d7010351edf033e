"""
Bug: A DequantizeLinear by blocks fails between two Transposes
Kind: error
Cause: TransposeOptimizer pushes a Transpose through it without transposing its scale and zero point
Source: mutant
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
model (float[1,1,2] x0) => (float[1,2,1] y0) 
   <float c0 =  {0.02}, uint8 c1 =  {255}, float[1,2,1] c2 =  {1,2}, uint8[1,2,1] c3 =  {1,2}>
{
   v0 = Transpose <perm: ints = [0, 2, 1]> (x0)
   v1 = QuantizeLinear (v0, c0, c1)
   v2 = DequantizeLinear <axis: int = 0, block_size: int = 7> (v1, c2, c3)
   y0 = Transpose <perm: ints = [2, 1, 0]> (v2)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[1.0, 2.0]]], np.float32),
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
