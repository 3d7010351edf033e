"""
Bug: Pow on int64 loses the low bits of results above 2^53
Kind: wrong result
Cause: The Pow kernel calls std::pow, which computes in float64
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
model (int64[1] x0) => (int64[1] y0) 
   <int64 c0 =  {4}>
{
   y0 = Pow (x0, c0)
}
""").SerializeToString()

inputs = {
    'x0': np.array([28561], np.int64),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([665416609183179841], np.int64)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.array_equal(actual, expected) else 1)
