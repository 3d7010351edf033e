"""
Bug: A Relu and then a Clip fail to load on float64 and int32
Kind: error
Cause: FuseReluClip throws on a type of bound that it does not know, where it should leave the graph alone
Source: fresh graph
Report: https://github.com/microsoft/onnxruntime/issues/10936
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
model (double[1] x0) => (double[1] y0) 
   <double c0 =  {4}, double c1 =  {1}>
{
   v0 = Relu (x0)
   y0 = Clip (v0, c0, c1)
}
""").SerializeToString()

inputs = {
    'x0': np.array([1.0], np.float64),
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
