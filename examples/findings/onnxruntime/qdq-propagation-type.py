"""
Bug: Dequantised int32 values without a zero point are clamped to the range of uint8 after a MaxPool, Reshape
    or Slice
Kind: wrong result
Cause: QDQPropagationTransformer inserts a QuantizeLinear without checking that it gives the type that was
    dequantised
Source: mutant
Report: https://github.com/microsoft/onnxruntime/issues/27845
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
model (int32[1,1,1,1] x0) => (float[1,1,2,1] y0) 
   <float c0 =  {1}>
{
   v0 = DequantizeLinear (x0, c0)
   y0 = MaxPool <kernel_shape: ints = [2, 2], strides: ints = [1, 2], pads: ints = [1, 1, 1, 1]> (v0)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[774]]]], np.int32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([[[[774.0], [774.0]]]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
