"""
Bug: A fused RMS norm loses the axis that a constant of higher rank adds, and refuses a scale that is wider
    than its input
Kind: wrong result
Cause: The fusions in layer_norm_fusion.cc do not check that the exponent and the scale leave the shape as it
    is
Source: mutant
Report: https://github.com/microsoft/onnxruntime/issues/31980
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
model (float[1] x0, float[1] x1) => (float[1,1] y0) 
   <float[1,1] c0 =  {2}, int64[1] c1 =  {1}, float c2 =  {0.5}>
{
   v0 = Pow (x0, c0)
   v1 = ReduceMean <keepdims: int = 1> (v0, c1)
   v2 = Add (v1, c2)
   v3 = Sqrt (v2)
   v4 = Div (x0, v3)
   y0 = Mul (v4, x1)
}
""").SerializeToString()

inputs = {
    'x0': np.array([1.0], np.float32),
    'x1': np.array([1.0], np.float32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0].dtype.name, outputs[0].shape
expected = 'float32', (1, 1)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if actual == expected else 1)
