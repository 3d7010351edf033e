"""
Bug: A Relu before a QuantizeLinear with a negative scale is dropped
Kind: wrong result
Cause: ONNX Runtime's guide says that a scale is positive, and several passes rely on that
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
model (float x0) => (uint8 y0) 
   <float c0 =  {-0.23852539}, uint8 c1 =  {0}>
{
   v0 = Relu (x0)
   y0 = QuantizeLinear (v0, c0, c1)
}
""").SerializeToString()

inputs = {
    'x0': np.array(-5.0, np.float32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array(0, np.uint8)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.array_equal(actual, expected) else 1)
