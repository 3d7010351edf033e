"""
Bug: A Cast from float8 to bool gives true for -0, where ONNX says false
Kind: wrong result
Cause: The Cast kernel leaves it to Eigen, which tests `x != 0`, and that operator in float8.h compares bits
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
model (float x0) => (bool y0) {
   v0 = Cast <to: int = 19, saturate: int = 0> (x0)
   y0 = Cast <to: int = 9> (v0)
}
""").SerializeToString()

inputs = {
    'x0': np.array(-0.0, np.float32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array(False, bool)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.array_equal(actual, expected) else 1)
