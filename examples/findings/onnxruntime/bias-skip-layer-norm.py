"""
Bug: A MatMul, a bias, a residual and a layer norm fail when the bias is wider than the product
Kind: error
Cause: BiasSkipLayerNormFusion does not check that adding the bias leaves the product's shape as it is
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
model (float[1,1,2] x0, float[1,1,1] x1) => (float[1,1,2] y0) 
   <float[1,1,1] c0 =  {1}, float[2] c1 =  {1,2}, float[2] c2 =  {1,2}, float[2] c3 =  {1,2}>
{
   v0 = MatMul (x1, c0)
   v1 = Add (v0, c1)
   v2 = Add (v1, x0)
   y0 = LayerNormalization <axis: int = 2, epsilon: float = 1e-05> (v2, c2, c3)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[1.0, 2.0]]], np.float32),
    'x1': np.array([[[1.0]]], np.float32),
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
