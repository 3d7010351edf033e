"""
Bug: Two quantisers in a row become one with another scale, so the result lies on the grid of neither
Kind: wrong result
Cause: DoubleQDQPairsRemover merges pairs whose scales and zero points differ
Source: mutant
Report: https://github.com/microsoft/onnxruntime/issues/25259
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
model (float[1,1,1] x0) => (float[1,1,1] y0) 
   <float c0 =  {0.02}, uint8 c1 =  {34}, float c2 =  {0.125}, uint8 c3 =  {129}>
{
   v0 = QuantizeLinear (x0, c0, c1)
   v1 = DequantizeLinear (v0, c0, c1)
   v2 = QuantizeLinear (v1, c2, c3)
   y0 = DequantizeLinear (v2, c2, c3)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[-2.0]]], np.float32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([[[-0.625]]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
