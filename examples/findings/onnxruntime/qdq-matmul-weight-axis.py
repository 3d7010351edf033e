"""
Bug: The scales of a MatMul's weight that is quantised by row are applied by column; Conv has the like fault
Kind: wrong result
Cause: The MatMul and Conv selectors of QDQSelectorActionTransformer do not check the axis of the weight's
    DequantizeLinear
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
model (uint8[2,2] x0) => (float[2,2] y0) 
   <float c0 =  {0.125}, uint8 c1 =  {0}, uint8[2,2] c2 =  {1,2,3,4}, float[2] c3 =  {1,2}, uint8[2] c4 =  {1,2}>
{
   v0 = DequantizeLinear (x0, c0, c1)
   v1 = DequantizeLinear <axis: int = 0> (c2, c3, c4)
   y0 = MatMul (v0, v1)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1, 2], [3, 4]], np.uint8),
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
expected = np.array([[0.5, 1.125], [1.0, 2.375]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
