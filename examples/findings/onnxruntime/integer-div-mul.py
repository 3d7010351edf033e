"""
Bug: `(1 / x) * y` becomes `y / x` on integers
Kind: wrong result
Cause: DivMulFusion accepts int32 and int64, whose division truncates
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
<ir_version: 9, opset_import: ["" : 20]>
model (int64[1] x0) => (int64[1] y0) 
   <int64[1] c1 =  {2}, int64 c0 =  {1}>
{
   v0 = Div (c0, x0)
   y0 = Mul (v0, c1)
}
""").SerializeToString()

inputs = {
    'x0': np.array([2], np.int64),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([0], np.int64)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.array_equal(actual, expected) else 1)
