"""
Bug: An inverse DFT on float64 has only the precision of float32, unless its length is a power of two
Kind: wrong result
Cause: dft_bluestein_z_chirp in dft.cc scales by `1.f / N`, a float32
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
model (double[3,1,1] x0, double[3,1,1] x1) => (double[3,1,1] y0) 
   <int64[1] c0 =  {-1}, int64[1] c1 =  {-1}, int64 c2 =  {0}, int64 c3 =  {0}>
{
   v0 = Unsqueeze (x0, c0)
   v1 = Unsqueeze (x1, c1)
   v2 = Concat <axis: int = -1> (v0, v1)
   v3 = DFT <inverse: int = 1> (v2, "", c2)
   y0 = Gather <axis: int = -1> (v3, c3)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[1.0]], [[2.0]], [[3.0]]], np.float64),
    'x1': np.array([[[1.0]], [[2.0]], [[3.0]]], np.float64),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([[[2.0]], [[-0.21132486540518763]], [[-0.7886751345948131]]], np.float64)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 5.5e-14, equal_nan=True) else 1)
