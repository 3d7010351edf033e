"""
Bug: A layer norm written with `mean - x` is computed with `x - mean`, which flips its sign; an inverted Div
    is missed too
Kind: wrong result
Cause: LayerNormFusion does not check the order of the operands of its Sub and Div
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
model (float[1,2] x0) => (float[1,2] y0) 
   <float[2] c4 =  {1,2}, float[2] c5 =  {1,2}, int64[1] c0 =  {1}, float c1 =  {2}, int64[1] c2 =  {1}, float c3 =  {0.0009765625}>
{
   v0 = ReduceMean <keepdims: int = 1> (x0, c0)
   v1 = Sub (v0, x0)
   v2 = Pow (v1, c1)
   v3 = ReduceMean <keepdims: int = 1> (v2, c2)
   v4 = Add (v3, c3)
   v5 = Sqrt (v4)
   v6 = Div (v1, v5)
   v7 = Mul (v6, c4)
   y0 = Add (v7, c5)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1.0, 2.0]], np.float32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([[1.9980526, 0.003894843]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 6.6e-06, equal_nan=True) else 1)
