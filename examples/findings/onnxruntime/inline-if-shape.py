"""
Bug: A model fails if a Shape and an If with a constant condition, or its reader, use the same value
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
<ir_version: 10, opset_import: ["" : 21]>
model (int32[1,1,1] x0, float[1,1,1] x1) => (int64[1,1] y0, float[1,1,1] y1) 
   <int64 c0 =  {2}, int64[2] c1 =  {1,1}, bool c2 =  {1}, float c3 =  {0.02}, uint16 c4 =  {129}>
{
   v0 = Cast <to: int = 4> (x0)
   v1 = Shape (v0)
   v2 = Gather (v1, c0)
   v3 = Cast <to: int = 7> (v2)
   y0 = Expand (v3, c1)
   y1 = If (c2) <then_branch: graph = then_branch () => (float[1,1,1] v5) {
      v4 = DequantizeLinear (v0, c3, c4)
      v5 = Identity (v4)
   }, else_branch: graph = else_branch () => (float[1,1,1] v6) {
      v6 = Identity (x1)
   }>
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[1]]], np.int32),
    'x1': np.array([[[1.0]]], np.float32),
}

# Without optimisation, it runs.
options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

try:
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
    options.add_session_config_entry('session.x64quantprecision', '1')
    options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
    session = ort.InferenceSession(model, options, **choices)
    outputs = session.run(None, inputs)
except Exception:
    traceback.print_exc()
    sys.exit(1)
