"""
Bug: An abort when a branch of an If reads a value that was dequantised and quantised again
Kind: crash
Cause: QDQFinalCleanupTransformer, in removing the pair, indexes the If's explicit inputs with the slot of an
    implicit one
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
model (uint8[1] x0, bool x1) => (uint8[1] y0) 
   <float c0 =  {0.115478516}, uint8 c1 =  {3}>
{
   v0 = DequantizeLinear (x0, c0, c1)
   v1 = QuantizeLinear (v0, c0, c1)
   y0 = If (x1) <then_branch: graph = then_branch () => (uint8[1] v2) {
      v2 = Identity (v1)
   }, else_branch: graph = else_branch () => (uint8[1] v3) {
      v3 = Identity (v1)
   }>
}
""").SerializeToString()

inputs = {
    'x0': np.array([1], np.uint8),
    'x1': np.array(True, bool),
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
choices.update(disabled_optimizers=('WeightBiasQuantization',))
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)
