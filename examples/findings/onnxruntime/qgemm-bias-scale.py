"""
Bug: The scale of a quantised Gemm's bias is ignored
Kind: wrong result
Cause: The Gemm selector of QDQSelectorActionTransformer does not check that the bias's scale is the product
    of the other two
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
model (uint8[1,1] x0) => (float[1,1] y0) 
   <float c0 =  {0.03125}, uint8 c1 =  {128}, int8[1,1] c2 =  {1}, float c3 =  {0.03125}, int8 c4 =  {0}, int32[1] c5 =  {1}, float c6 =  {1}, int32 c7 =  {0}>
{
   v0 = DequantizeLinear (x0, c0, c1)
   v1 = DequantizeLinear (c2, c3, c4)
   v2 = DequantizeLinear (c5, c6, c7)
   y0 = Gemm <transB: int = 1> (v0, v1, v2)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1]], np.uint8),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
choices.update(disabled_optimizers=('WeightBiasQuantization',))
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([[0.87597656]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
