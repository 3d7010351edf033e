"""
Bug: A segmentation fault on a quantised Where with a zero point that is not a constant
Kind: crash
Cause: The constructor of QLinearWhere reads the inputs' zero points without checking that they are constants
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
import subprocess

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
model (bool[1,1,1,1] x0, uint8[1,1,1,1] x1, uint8 x2, uint8[1,1,1,1] x3) => (uint8[1,1,1,1] y0) 
   <float c0 =  {0.1}, float c1 =  {0.037}, uint8 c2 =  {190}, float c3 =  {0.03125}, uint8 c4 =  {128}>
{
   v0 = DequantizeLinear (x1, c0, x2)
   v1 = DequantizeLinear (x3, c1, c2)
   v2 = Where (x0, v0, v1)
   y0 = QuantizeLinear (v2, c3, c4)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[True]]]], bool),
    'x1': np.array([[[[1]]]], np.uint8),
    'x2': np.array(1, np.uint8),
    'x3': np.array([[[[1]]]], np.uint8),
}

if "child" not in sys.argv:  # It may die, or never end.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout=70).returncode
    except subprocess.TimeoutExpired:
        status = "none after 70 s"
    print("exit status:", status)
    sys.exit(status if status in (0, 2) else 1)
options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)
