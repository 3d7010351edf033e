"""
Bug: A BitCast of float16 fails to load between operators that are computed in float32
Kind: error
Cause: InsertCastTransformer moves a lone float16 node to float32 as well, though a BitCast depends on the
    width (inferred)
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
<ir_version: 13, opset_import: ["" : 26]>
model (float16[1] x0) => (float16[1] y0) 
   <int64[1] c0 =  {1}>
{
   v0 = Tile (x0, c0)
   v1 = Cast <to: int = 10> (v0)
   v2 = BitCast <to: int = 10> (v1)
   y0 = Neg (v2)
}
""").SerializeToString()

inputs = {
    'x0': np.array([1.0], np.float16),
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
