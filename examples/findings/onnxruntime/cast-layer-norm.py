"""
Bug: A Cast and then a layer norm fail to load, with a type error
Kind: error
Cause: LayerNormFusion absorbs a leading Cast without checking the type that it casts from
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
model (double[1,1] x0) => (float[1,1] y0) 
   <float[1] c4 =  {2}, float[1] c5 =  {1}, int64[1] c0 =  {1}, float c1 =  {2}, int64[1] c2 =  {1}, float c3 =  {0.5}>
{
   v0 = Cast <to: int = 1> (x0)
   v1 = ReduceMean <keepdims: int = 1> (v0, c0)
   v2 = Sub (v0, v1)
   v3 = Pow (v2, c1)
   v4 = ReduceMean <keepdims: int = 1> (v3, c2)
   v5 = Add (v4, c3)
   v6 = Sqrt (v5)
   v7 = Div (v2, v6)
   v8 = Mul (v7, c4)
   y0 = Add (v8, c5)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1.0]], np.float64),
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
