"""
Bug: `y * (1 / x)` fails to load if y comes from an operator that does nothing, such as a Cast to its own type
Kind: error
Cause: DivMulFusion does not move the edge of the other operand, so the next rule that removes its producer
    leaves a dangling input
Source: variant
Report: https://github.com/microsoft/onnxruntime/issues/32416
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
model (float x0) => (float y0) 
   <float c1 =  {1.4142135}, float c0 =  {1}>
{
   v0 = Cast <to: int = 1> (x0)
   v1 = Div (c0, c1)
   y0 = Mul (v0, v1)
}
""").SerializeToString()

inputs = {
    'x0': np.array(1.0, np.float32),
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
