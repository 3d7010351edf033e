"""
Bug: MatMulInteger and ConvInteger leave their output unwritten, not zero, when the summed axis is empty
Kind: wrong result
Cause: The quantised matrix product of MLAS writes nothing when K is 0, and the kernels do not clear the
    output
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
model (uint8[0] x0, uint8 x1) => (int32[1] y0) 
   <uint8[0,1] c0 =  {}, uint8 c1 =  {129}>
{
   y0 = MatMulInteger (x0, c0, x1, c1)
}
""").SerializeToString()

inputs = {
    'x0': np.zeros((0,), np.uint8),
    'x1': np.array(1, np.uint8),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
session = ort.InferenceSession(model, options, **choices)
# The output's memory is given, and dirty, so that a kernel which does not write it always shows.
actual = np.full((1,), 12345, np.int32)
binding = session.io_binding()
for name, value in inputs.items():
    binding.bind_cpu_input(name, value)
binding.bind_output('y0', 'cpu', 0, np.int32, actual.shape, actual.ctypes.data)
session.run_with_iobinding(binding)

expected = np.array([0], np.int32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.array_equal(actual, expected) else 1)
