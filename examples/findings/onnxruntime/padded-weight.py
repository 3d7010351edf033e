"""
Bug: A Conv whose weight comes from a Pad fails to load
Kind: error
Cause: Pad_Fusion does not check which input of the Conv the Pad feeds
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
model (float[1,1,1] x0) => (float[1,1,3] y0) 
   <float[1,1,1] c0 =  {1}, int64[6] c1 =  {0,0,0,0,0,0}, float c2 =  {0}>
{
   v0 = Pad <mode: string = "constant"> (c0, c1, c2)
   y0 = Conv <kernel_shape: ints = [1], strides: ints = [1], pads: ints = [1, 1], dilations: ints = [3], group: int = 1> (x0, v0)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[1.0]]], np.float32),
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
