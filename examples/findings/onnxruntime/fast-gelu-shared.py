"""
Bug: A model fails to load if another operator reads the `0.5 * x` of a GELU's tanh form
Kind: error
Cause: FastGeluFusion removes that Mul without checking for other readers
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
model (float[1] x0) => (float y0, float[1] y1) 
   <float c0 =  {0.5}, float c1 =  {3}, float c2 =  {0.044715}, float c3 =  {0.7978846}, float c4 =  {1}, float[1] c5 =  {1}>
{
   v0 = Mul (x0, c0)
   v1 = Pow (x0, c1)
   v2 = Mul (v1, c2)
   v3 = Add (x0, v2)
   v4 = Mul (v3, c3)
   v5 = Tanh (v4)
   v6 = Add (v5, c4)
   v7 = Mul (v0, v6)
   y0 = MatMul (v7, c5)
   y1 = Neg (v0)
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
