"""
Bug: Softplus of 181 in float16 is infinite at opset 18
Kind: wrong result
Cause: ONNX defines Softplus as `log(exp(x) + 1)`, which overflows in float16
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
<ir_version: 8, opset_import: ["" : 18]>
model (float16[1] x0) => (float16[1] y0) {
   y0 = Softplus (x0)
}
""").SerializeToString()

inputs = {
    'x0': np.array([181.0], np.float16),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([181.0], np.float16)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.095, equal_nan=True) else 1)
