"""
Bug: A model fails if a value between a MatMul and a BatchNormalization is one of its outputs
Kind: error
Cause: MatMul_BatchNormalization_Fusion does not check the nodes between the two for graph outputs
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
model (float[1,1] x0) => (float[1,1] y0, float[1,1] y1) 
   <float[1] c1 =  {1}, float[1] c2 =  {1}, float[1] c3 =  {1}, float[1] c4 =  {1}, float[1,1] c0 =  {1}>
{
   v0 = MatMul (x0, c0)
   y0 = Transpose <perm: ints = [0, 1]> (v0)
   y1 = BatchNormalization <epsilon: float = 1e-06> (y0, c1, c2, c3, c4)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1.0]], np.float32),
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
