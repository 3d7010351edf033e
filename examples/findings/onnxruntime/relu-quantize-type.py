"""
Bug: A Relu before a QuantizeLinear to float8 or a 4-bit type is dropped, so negative values get through
Kind: wrong result
Cause: ReluQuantRewrite checks the zero point only for the types that it knows, and removes the Relu for any
    other
Source: fresh graph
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
model (float[1,1,1,1] x0) => (float[1,1,1,1] y0) 
   <float c0 =  {0.037}, float8e4m3fn c1 =  {0}>
{
   v0 = Relu (x0)
   v1 = QuantizeLinear (v0, c0, c1)
   y0 = Cast <to: int = 1> (v1)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[-2.0]]]], np.float32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([[[[0.0]]]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
