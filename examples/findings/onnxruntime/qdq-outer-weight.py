"""
Bug: A model fails to load if a MatMul in a Loop's body dequantises a weight of the outer graph
Kind: error
Cause: QDQSelectorActionTransformer accepts constants of an outer graph for MatMulNBits, and
    TransposeDQWeightsForMatMulNBits looks for them in the body alone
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
model (float[1] x0, float[1] x1) => (float[1] y0) 
   <int8[1,1] c1 =  {1}, int64 c0 =  {1}, float c2 =  {0.0125}, int8 c3 =  {-128}, float c4 =  {1}>
{
   y0 = Loop (c0, "", x1) <body: graph = body (int64 v0, bool v1, float[1] v2) => (bool v9, float[1] v8) {
      v3 = DequantizeLinear (c1, c2, c3)
      v4 = Transpose <perm: ints = [1, 0]> (v3)
      v5 = MatMul (x0, v4)
      v6 = Mul (v2, c4)
      v7 = Add (v6, v5)
      v8 = Identity (v7)
      v9 = Identity (v1)
   }>
}
""").SerializeToString()

inputs = {
    'x0': np.array([1.0], np.float32),
    'x1': np.array([1.0], np.float32),
}

# Without optimisation, it runs.
options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
choices.update(disabled_optimizers=('WeightBiasQuantization',))
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

try:
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
    options.add_session_config_entry('session.x64quantprecision', '1')
    options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
    choices.update(disabled_optimizers=('WeightBiasQuantization',))
    session = ort.InferenceSession(model, options, **choices)
    outputs = session.run(None, inputs)
except Exception:
    traceback.print_exc()
    sys.exit(1)
