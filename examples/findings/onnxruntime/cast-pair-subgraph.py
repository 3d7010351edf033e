"""
Bug: A Loop fails if its body reads a value that was cast to float64, multiplied by 1 and cast back
Kind: error
Cause: Once NoopElimination has removed the Mul, the two Casts are removed without regard to the body that
    reads them (inferred)
Source: variant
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
model (float[1] x0, float[1] x1) => (float[1] y0) 
   <double c0 =  {1}, int64 c1 =  {2}>
{
   v0 = Cast <to: int = 11> (x0)
   v1 = Mul (v0, c0)
   v2 = Cast <to: int = 1> (v1)
   y0 = Loop (c1, "", v2) <body: graph = body (int64 v3, bool v4, float[1] v5) => (bool v9, float[1] v8) {
      v6 = Mul (v5, x1)
      v7 = Add (v6, v2)
      v8 = Identity (v7)
      v9 = Identity (v4)
   }>
}
""").SerializeToString()

inputs = {
    'x0': np.array([1.0], np.float32),
    'x1': np.array([1.0], np.float32),
}

# Without optimisation, it runs.
options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

try:
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
    session = ort.InferenceSession(model, options, **choices)
    outputs = session.run(None, inputs)
except Exception:
    traceback.print_exc()
    sys.exit(1)
