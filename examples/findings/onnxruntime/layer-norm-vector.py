"""
Bug: A layer norm of a vector fails if its scale is the first operand of the Mul
Kind: error
Cause: LayerNormFusion picks the scale by its rank alone, and so takes the result of the Div, which it removes
Source: variant
Report: https://github.com/microsoft/onnxruntime/issues/31147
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
model (float[1] x0) => (float[1] y0) 
   <float[1] c1 =  {1}, float[1] c6 =  {1}, int64 c0 =  {1}, int64[1] c2 =  {-1}, float c3 =  {2}, int64[1] c4 =  {-1}, float c5 =  {0.5}>
{
   y0 = Loop (c0, "", c1) <body: graph = body (int64 v0, bool v1, float[1] v2) => (bool v13, float[1] v12) {
      v3 = ReduceMean <keepdims: int = 1> (x0, c2)
      v4 = Sub (x0, v3)
      v5 = Pow (v4, c3)
      v6 = ReduceMean <keepdims: int = 1> (v5, c4)
      v7 = Add (v6, c5)
      v8 = Sqrt (v7)
      v9 = Div (v4, v8)
      v10 = Mul (v2, v9)
      v11 = Add (v10, c6)
      v12 = Identity (v11)
      v13 = Identity (v1)
   }>
}
""").SerializeToString()

inputs = {
    'x0': np.array([1.0], np.float32),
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
