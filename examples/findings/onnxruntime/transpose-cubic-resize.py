"""
Bug: A Transpose is pushed through a cubic Resize, which then refuses its axes
Kind: error
Cause: TransposeOptimizer's handler of Resize for the CPU does not check that the kernel takes the new layout
    in this mode
Source: variant
Report: probably https://github.com/microsoft/onnxruntime/issues/12302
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
model (float[1,2,2] x0) => (float[1,1,1,1] y0) 
   <int64[4] c0 =  {1,1,2,2}, int64[4] c1 =  {1,1,1,1}>
{
   v0 = Transpose <perm: ints = [0, 2, 1]> (x0)
   v1 = Reshape (v0, c0)
   y0 = Resize <mode: string = "cubic", coordinate_transformation_mode: string = "align_corners"> (v1, "", "", c1)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[1.0, 2.0], [3.0, 4.0]]], np.float32),
}

# Without optimisation, it runs.
options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

try:
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
    session = ort.InferenceSession(model, options, **choices)
    outputs = session.run(None, inputs)
except Exception:
    traceback.print_exc()
    sys.exit(1)
