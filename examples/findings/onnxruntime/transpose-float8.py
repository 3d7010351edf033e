"""
Bug: A model with Transposes between float8 quantisers fails to load at opset 20
Kind: error
Cause: TransposeOptimizer moves a Transpose onto float8 values, which Transpose takes only from opset 21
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
model (float[1,49] x0, float[1,49] x1) => (float[1,49] y0) 
   <float c0 =  {0.02}, float8e4m3fn c1 =  {0}>
{
   v0 = Cast <to: int = 17, saturate: int = 0> (x0)
   v1 = DequantizeLinear (v0, c0, c1)
   v2 = Transpose <perm: ints = [1, 0]> (v1)
   v3 = Transpose <perm: ints = [1, 0]> (v2)
   v4 = Cast <to: int = 17, saturate: int = 0> (x1)
   v5 = DequantizeLinear (v4, c0, c1)
   v6 = Transpose <perm: ints = [1, 0]> (v5)
   v7 = Transpose <perm: ints = [1, 0]> (v6)
   v8 = QuantizeLinear (v7, c0, c1)
   v9 = DequantizeLinear (v8, c0, c1)
   v10 = MatMul (v3, v6)
   y0 = Add (v10, v9)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0,
            16.0, 16.0, 18.0, 20.0, 20.0, 20.0, 22.0, 24.0, 24.0, 24.0, 26.0, 28.0, 28.0, 28.0,
            30.0, 32.0, 32.0, 32.0, 32.0, 36.0, 36.0, 36.0, 40.0, 40.0, 40.0, 40.0, 40.0, 44.0,
            44.0, 44.0, 48.0, 48.0, 48.0, 48.0]], np.float32),
    'x1': np.array([[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0,
            16.0, 16.0, 18.0, 20.0, 20.0, 20.0, 22.0, 24.0, 24.0, 24.0, 26.0, 28.0, 28.0, 28.0,
            30.0, 32.0, 32.0, 32.0, 32.0, 36.0, 36.0, 36.0, 40.0, 40.0, 40.0, 40.0, 40.0, 44.0,
            44.0, 44.0, 48.0, 48.0, 48.0, 48.0]], np.float32),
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
