"""
Bug: A graph like a layer norm, but with another exponent than 2, is computed as a layer norm
Kind: wrong result
Cause: LayerNormFusion does not check that the Pow's exponent is 2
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
model (float[1,2] x0, float x1) => (float[1,2] y0) 
   <int64[1] c0 =  {1}, int64[1] c1 =  {1}, float c2 =  {2}, float[2] c3 =  {1,2}, float[2] c4 =  {1,2}>
{
   v0 = ReduceMean <keepdims: int = 1> (x0, c0)
   v1 = Sub (x0, v0)
   v2 = Pow (v1, x1)
   v3 = ReduceMean <keepdims: int = 1> (v2, c1)
   v4 = Add (v3, c2)
   v5 = Sqrt (v4)
   v6 = Div (v1, v5)
   v7 = Mul (v6, c3)
   y0 = Add (v7, c4)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1.0, 2.0]], np.float32),
    'x1': np.array(1.0, np.float32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([[0.6464466, 2.7071068]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 2.5e-06, equal_nan=True) else 1)
