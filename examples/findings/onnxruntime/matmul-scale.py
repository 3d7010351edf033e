"""
Bug: A scaled value that one MatMul reads, and another after a second scaling, is removed, so the model fails
    to load
Kind: error
Cause: MatMulScaleFusion gives the fused node no input edges, so the scaling that it reads looks unused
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
model (float[1] x0, float[1] x1) => (float y0, float y1) 
   <float c0 =  {0.5}, float c1 =  {4}>
{
   v0 = Mul (x1, c0)
   y0 = MatMul (v0, x0)
   v1 = Div (v0, c1)
   y1 = MatMul (v1, x0)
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
