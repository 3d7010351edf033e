"""
Bug: `x * sigmoid(a * x)` and GELU lose an axis when x is a scalar and a constant has the shape [1]
Kind: wrong result
Cause: optimizer_utils::IsScalar, which QuickGeluFusion and GeluFusion ask, takes the shape [1] for a scalar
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
model (float x0) => (float[1] y0) 
   <float[1] c0 =  {1}>
{
   v0 = Mul (c0, x0)
   v1 = Sigmoid (v0)
   y0 = Mul (v1, x0)
}
""").SerializeToString()

inputs = {
    'x0': np.array(1.0, np.float32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0].dtype.name, outputs[0].shape
expected = 'float32', (1,)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if actual == expected else 1)
