"""
Bug: A mean without keepdims, which broadcasts along another axis, is taken for the mean of a layer norm
Kind: wrong result
Cause: LayerNormFusion does not check the ReduceMean's keepdims
Source: mutant
Report: https://github.com/microsoft/onnxruntime/issues/30513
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
model (float[2,2] x0, float[2] x1) => (float[2,2] y0) 
   <int64[1] c0 =  {1}, float[2] c4 =  {1,2}, float c1 =  {2}, int64[1] c2 =  {1}, float c3 =  {0.5}>
{
   v0 = ReduceMean <keepdims: int = 0> (x0, c0)
   v1 = Sub (x0, v0)
   v2 = Pow (v1, c1)
   v3 = ReduceMean <keepdims: int = 1> (v2, c2)
   v4 = Add (v3, c3)
   v5 = Sqrt (v4)
   v6 = Div (v1, v5)
   v7 = Mul (v6, c4)
   y0 = Add (v7, x1)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1.0, 2.0], [3.0, 4.0]], np.float32),
    'x1': np.array([1.0, 2.0], np.float32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([[0.6220355, -0.26778683], [2.1338935, 2.755929]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 4.5e-06, equal_nan=True) else 1)
