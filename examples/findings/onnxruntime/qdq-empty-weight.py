"""
Bug: A MatMul with an empty quantised weight fails to load
Kind: error
Cause: QDQSelectorActionTransformer chooses MatMulNBits for an empty weight, which
    TransposeDQWeightsForMatMulNBits refuses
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
model (float[0] x0) => (float[0] y0) 
   <int8[0,0] c0 =  {}, float[0] c1 =  {}, int8[0] c2 =  {}>
{
   v0 = DequantizeLinear <axis: int = 1> (c0, c1, c2)
   y0 = MatMul (x0, v0)
}
""").SerializeToString()

inputs = {
    'x0': np.zeros((0,), np.float32),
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
