"""
Bug: A Clip before a QuantizeLinear with a tiny scale is dropped, though it changes the result
Kind: wrong result
Cause: ClipQuantRewrite compares the ranges in floats, with an absolute epsilon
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
<ir_version: 9, opset_import: ["" : 20]>
model (uint8[1,1] x0) => (uint8[1,1] y0) 
   <float c0 =  {0.1}, uint8 c1 =  {90}, float c2 =  {0}, float c3 =  {1e-09}, uint8 c4 =  {77}>
{
   v0 = DequantizeLinear (x0, c0, c1)
   v1 = Clip (v0, c2)
   y0 = QuantizeLinear (v1, c3, c4)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1]], np.uint8),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([[77]], np.uint8)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.array_equal(actual, expected) else 1)
