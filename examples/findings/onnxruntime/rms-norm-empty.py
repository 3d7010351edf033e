"""
Bug: An RMS norm over an empty axis fails, where it should give an empty tensor
Kind: error
Cause: SimplifiedLayerNormFusion does not check for an empty axis, which its kernel refuses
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
model (float[1,0] x0, float[0] x1) => (float[1,0] y0) 
   <float c0 =  {2}, int64[1] c1 =  {1}, float c2 =  {1e-05}>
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
    'x0': np.zeros((1, 0), np.float32),
    'x1': np.zeros((0,), np.float32),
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
