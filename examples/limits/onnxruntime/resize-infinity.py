"""
Bug: A linear Resize spreads NaN from an infinite element along an axis that it does not resize
Kind: wrong result
Cause: The element has the weight 0, and ONNX does not say that such terms are left out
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
model (float[2,1,1] x0) => (float[2,1,2] y0) 
   <int64[3] c0 =  {2,1,2}>
{
   y0 = Resize <mode: string = "linear", coordinate_transformation_mode: string = "align_corners"> (x0, "", "", c0)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[-9.0]], [[-np.inf]]], np.float32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0].flat[[0, 1]]
expected = np.array([-9.0, -9.0], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, [1.5074021042763635e-05, 1.5074021042763635e-05], equal_nan=True) else 1)
