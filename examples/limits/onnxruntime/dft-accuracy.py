"""
Bug: A float32 DFT of 38 points is off by 160 roundings of its largest term
Kind: wrong result
Cause: A limit of accuracy, in the method for lengths that are no power of two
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
model (float[38] x0, float[38] x1) => (float[38] y0) 
   <int64[1] c0 =  {-1}, int64[1] c1 =  {-1}, int64 c2 =  {0}, int64 c3 =  {1}>
{
   v0 = Unsqueeze (x0, c0)
   v1 = Unsqueeze (x1, c1)
   v2 = Concat <axis: int = -1> (v0, v1)
   v3 = DFT <inverse: int = 0> (v2, "", c2)
   y0 = Gather <axis: int = -1> (v3, c3)
}
""").SerializeToString()

inputs = {
    'x0': np.full((38,), 0.0, np.float32),
    'x1': np.array([2.5, 0.25, -9.007199e+15, -1.6777216e+07, -0.5, 0.25, 0.0, -0.25, -0.0, -0.25, 0.5,
            -0.25, -2.0, -0.25, 1.0, 0.5, -0.5, 0.25, 0.0, -1.0, -0.0, -0.0, -50.0, -0.0, -0.25,
            -0.0, -0.0, 0.0, 0.0, -0.25, 90.0, 0.5, -0.5, 0.25, -0.0, 0.5, -0.25, -0.25],
            np.float32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0].flat[[34]]
expected = np.array([-2.2111367e+15], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, [76996191268.47571], equal_nan=True) else 1)
