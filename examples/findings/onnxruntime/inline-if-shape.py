"""
Bug: A model fails to load if both a Shape and a branch of an If with a constant condition read the same value
Kind: error
Cause: ConstantFolding inlines the If without all its edges, so folding the Shape removes a producer that is
    still needed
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
model (float[1] x0, float[1,1,1,1,1] x1, float[1,1,1,1] x2) => (float[1,1,1,1] y0, float[1,1,1,1] y1) 
   <int64 c0 =  {3}, int64[4] c1 =  {1,1,1,1}, bool c2 =  {1}>
{
   v0 = MatMul (x1, x0)
   v1 = Shape (v0)
   v2 = Gather (v1, c0)
   v3 = Cast <to: int = 1> (v2)
   y0 = Expand (v3, c1)
   y1 = If (c2) <then_branch: graph = then_branch () => (float[1,1,1,1] v4) {
      v4 = Identity (v0)
   }, else_branch: graph = else_branch () => (float[1,1,1,1] v5) {
      v5 = Identity (x2)
   }>
}
""").SerializeToString()

inputs = {
    'x0': np.array([1.0], np.float32),
    'x1': np.array([[[[[1.0]]]]], np.float32),
    'x2': np.array([[[[1.0]]]], np.float32),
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
