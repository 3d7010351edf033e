"""
Bug: A BERT attention fails if the product of its queries and keys is one of the model's outputs
Kind: error
Cause: AttentionFusion removes that MatMul without checking for a graph output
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
<ir_version: 8, opset_import: ["" : 12]>
model (float[2,1,8] x0, float[2,1] x1) => (float[2,1,8] y0, float[2,2,1,1] y1) 
   <float[8] c2 =  {1,2,3,4,5,6,7,8}, float[8] c3 =  {1,2,3,4,5,6,7,8}, float c0 =  {2}, float c1 =  {1e-05}, float[8,8] c4 =  {1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64}, float[8] c5 =  {1,2,3,4,5,6,7,8}, int64[4] c6 =  {0,0,2,4}, float[8,8] c7 =  {1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64}, float[8] c8 =  {1,2,3,4,5,6,7,8}, int64[4] c9 =  {0,0,2,4}, float c10 =  {2}, float c11 =  {1}, float c12 =  {-10000}, float[8,8] c13 =  {1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64}, float[8] c14 =  {1,2,3,4,5,6,7,8}, int64[4] c15 =  {0,0,2,4}, int64[3] c16 =  {0,0,8}, float[8,8] c17 =  {1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64}, float[8] c18 =  {1,2,3,4,5,6,7,8}>
{
   v0 = ReduceMean <axes: ints = [2], keepdims: int = 1> (x0)
   v1 = Sub (x0, v0)
   v2 = Pow (v1, c0)
   v3 = ReduceMean <axes: ints = [2], keepdims: int = 1> (v2)
   v4 = Add (v3, c1)
   v5 = Sqrt (v4)
   v6 = Div (v1, v5)
   v7 = Mul (v6, c2)
   v8 = Add (v7, c3)
   v9 = MatMul (v8, c4)
   v10 = Add (v9, c5)
   v11 = Reshape (v10, c6)
   v12 = Transpose <perm: ints = [0, 2, 1, 3]> (v11)
   v13 = MatMul (v8, c7)
   v14 = Add (v13, c8)
   v15 = Reshape (v14, c9)
   v16 = Transpose <perm: ints = [0, 2, 3, 1]> (v15)
   y1 = MatMul (v12, v16)
   v17 = Div (y1, c10)
   v18 = Unsqueeze <axes: ints = [1]> (x1)
   v19 = Unsqueeze <axes: ints = [2]> (v18)
   v20 = Sub (c11, v19)
   v21 = Mul (v20, c12)
   v22 = Add (v17, v21)
   v23 = Softmax <axis: int = 3> (v22)
   v24 = MatMul (v8, c13)
   v25 = Add (v24, c14)
   v26 = Reshape (v25, c15)
   v27 = Transpose <perm: ints = [0, 2, 1, 3]> (v26)
   v28 = MatMul (v23, v27)
   v29 = Transpose <perm: ints = [0, 2, 1, 3]> (v28)
   v30 = Reshape (v29, c16)
   v31 = MatMul (v30, c17)
   v32 = Add (v31, c18)
   y0 = Add (v32, v8)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]], [[9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0,
            16.0]]], np.float32),
    'x1': np.array([[1.0], [2.0]], np.float32),
}

# Without optimisation, it runs.
options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
choices.update(disabled_optimizers=(*(), 'MatMulAddFusion'))
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

try:
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
    choices.update(disabled_optimizers=(*(), 'MatMulAddFusion'))
    session = ort.InferenceSession(model, options, **choices)
    outputs = session.run(None, inputs)
except Exception:
    traceback.print_exc()
    sys.exit(1)
