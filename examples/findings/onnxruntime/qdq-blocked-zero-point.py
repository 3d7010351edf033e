"""
Bug: A QuantizeLinear to int8 and then a DequantizeLinear with a single block fail
Kind: error
Cause: QDQS8ToU8Transformer replaces a zero point of one element with a scalar, whatever its rank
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
<ir_version: 10, opset_import: ["" : 21]>
model (float[1,1] x0) => (float[1,1] y0) 
   <float c0 =  {1}, int8 c1 =  {0}, float[1,1] c2 =  {1}, int8[1,1] c3 =  {0}>
{
   v0 = QuantizeLinear (x0, c0, c1)
   y0 = DequantizeLinear <axis: int = 1, block_size: int = 8> (v0, c2, c3)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1.0]], np.float32),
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
