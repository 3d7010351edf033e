"""
Bug: A float64 product with 1.00000001 is dropped, and so is a sum with 1e-50
Kind: wrong result
Cause: NoopElimination casts the constant to float32 before it compares it with 1 or 0
Source: variant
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
model (double[1] x0) => (double[1] y0)
   <double c0 = {1.00000001}>
{
   v0 = Neg (x0)
   v1 = Mul (v0, c0)
   y0 = Neg (v1)
}
""").SerializeToString()

inputs = {
    'x0': np.array([1.0], np.float64),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([1.00000001], np.float64)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
