"""
Bug: A MatMulInteger of int8 by uint8 that is cast and then scaled finds no kernel, with the default options
    too
Kind: error
Cause: MatMulIntegerToFloatFusion does not check the types of the operands, and the fused kernel lacks this
    pair, which MatMulInteger has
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
model (uint8[1] x0, int8 x1, float x2) => (float y0) 
   <int8[1] c0 =  {1}, uint8 c1 =  {211}, float c2 =  {0.007814407}>
{
   v0 = MatMulInteger (c0, x0, x1, c1)
   v1 = Cast <to: int = 1> (v0)
   v2 = Mul (x2, c2)
   y0 = Mul (v1, v2)
}
""").SerializeToString()

inputs = {
    'x0': np.array([1], np.uint8),
    'x1': np.array(1, np.int8),
    'x2': np.array(1.0, np.float32),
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
