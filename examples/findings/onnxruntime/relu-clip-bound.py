"""
Bug: A Relu that computes a Clip's upper bound is dropped, and the lower bound becomes 0
Kind: wrong result
Cause: FuseReluClip does not check which input of the Clip the Relu feeds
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
model (float[1] x0, float x1) => (float[1] y0) 
   <float c0 =  {-2}>
{
   v0 = Relu (x1)
   y0 = Clip (x0, c0, v0)
}
""").SerializeToString()

inputs = {
    'x0': np.array([1.0], np.float32),
    'x1': np.array(-2.0, np.float32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([0.0], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
