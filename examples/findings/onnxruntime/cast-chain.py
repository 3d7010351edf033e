"""
Bug: A cast from float32 to int64 and then to int32 becomes one cast, which does not wrap
Kind: wrong result
Cause: RemoveDuplicateCastTransformer, which runs even with optimisation off, drops the cast to the wider
    integer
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
model (float[1] x0) => (int32[1] y0) {
   v0 = Cast <to: int = 7> (x0)
   y0 = Cast <to: int = 6> (v0)
}
""").SerializeToString()

inputs = {
    'x0': np.array([4.2949673e+09], np.float32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([0], np.int32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.array_equal(actual, expected) else 1)
