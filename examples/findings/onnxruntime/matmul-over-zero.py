"""
Bug: A MatMul that is divided by a constant zero fails to load
Kind: error
Cause: MatMulScaleFusion does not check that the scale is finite, as FusedMatMul demands
Source: fresh graph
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
model (double[1,1,1,1] x0, double[1,1,1,1] x1, double[1,1,1,1] x2) => (double[1,1,1,1] y0) 
   <double c0 =  {0.4472135901451111}, double[1] c1 =  {-0}>
{
   v0 = Transpose <perm: ints = [0, 1, 3, 2]> (x1)
   v1 = MatMul (x0, v0)
   v2 = Mul (v1, c0)
   v3 = Softmax <axis: int = 3> (v2)
   v4 = MatMul (v3, x2)
   y0 = Div (v4, c1)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[1.0]]]], np.float64),
    'x1': np.array([[[[1.0]]]], np.float64),
    'x2': np.array([[[[1.0]]]], np.float64),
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
