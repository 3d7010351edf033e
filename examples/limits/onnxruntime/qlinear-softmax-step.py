"""
Bug: A quantised Softmax is off by one step
Kind: wrong result
Cause: QLinearSoftmax is an approximation in integers, and one step is the error usually allowed to such
    kernels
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
model (uint8[1,1,1,3,1,1] x0) => (uint8[1,1,1,3,1,1] y0) 
   <float c0 =  {0.037}, uint8 c1 =  {255}, float[1] c2 =  {0.24054101}, uint8[1] c3 =  {1}>
{
   v0 = DequantizeLinear (x0, c0, c1)
   v1 = Softmax <axis: int = 3> (v0)
   v2 = Cast <to: int = 1> (v1)
   y0 = QuantizeLinear <axis: int = 4> (v2, c2, c3)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[[[8]], [[5]], [[1]]]]]], np.uint8),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([[[[[[3]], [[2]], [[2]]]]]], np.uint8)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.array_equal(actual, expected) else 1)
