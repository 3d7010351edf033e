"""
Bug: The embeddings of a BERT model fail on negative indices, which Gather allows
Kind: error
Cause: EmbedLayerNormFusion replaces Gather with EmbedLayerNormalization, whose kernel refuses them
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
model (int64[2,3] x0, int64[2,3] x1, int64[2,3] x2) => (float[2,3,8] y0) 
   <float[3,8] c0 =  {1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24}, float[2,3,8] c1 =  {1,-0,-0,0,-0,-1,0,-0,-0,-1,-1,-0,-1,1,0,0,-1,1,0,1,-0,1,-1,0,1,-0,-0,0,-0,-1,0,-0,-0,-1,-1,-0,-1,1,0,0,-1,1,0,1,-0,1,-1,0}, float[3,8] c2 =  {1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24}, float[8] c5 =  {1,2,3,4,5,6,7,8}, float[8] c6 =  {1,2,3,4,5,6,7,8}, float c3 =  {2}, float c4 =  {1e-05}, float[8,8] c7 =  {1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64}, float[8] c8 =  {1,2,3,4,5,6,7,8}, int64[4] c9 =  {0,0,2,4}, float[8,8] c10 =  {1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64}, float[8] c11 =  {1,2,3,4,5,6,7,8}, int64[4] c12 =  {0,0,2,4}, float c13 =  {2}, float c14 =  {1}, float c15 =  {-10000}, float[8,8] c16 =  {1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64}, float[8] c17 =  {1,2,3,4,5,6,7,8}, int64[4] c18 =  {0,0,2,4}, int64[3] c19 =  {0,0,8}, float[8,8] c20 =  {1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64}, float[8] c21 =  {1,2,3,4,5,6,7,8}>
{
   v0 = Gather <axis: int = 0> (c0, x0)
   v1 = Add (v0, c1)
   v2 = Gather <axis: int = 0> (c2, x1)
   v3 = Add (v1, v2)
   v4 = ReduceMean <axes: ints = [2], keepdims: int = 1> (v3)
   v5 = Sub (v3, v4)
   v6 = Pow (v5, c3)
   v7 = ReduceMean <axes: ints = [2], keepdims: int = 1> (v6)
   v8 = Add (v7, c4)
   v9 = Sqrt (v8)
   v10 = Div (v5, v9)
   v11 = Mul (v10, c5)
   v12 = Add (v11, c6)
   v13 = MatMul (v12, c7)
   v14 = Add (v13, c8)
   v15 = Reshape (v14, c9)
   v16 = Transpose <perm: ints = [0, 2, 1, 3]> (v15)
   v17 = MatMul (v12, c10)
   v18 = Add (v17, c11)
   v19 = Reshape (v18, c12)
   v20 = Transpose <perm: ints = [0, 2, 3, 1]> (v19)
   v21 = MatMul (v16, v20)
   v22 = Div (v21, c13)
   v23 = Unsqueeze <axes: ints = [1]> (x2)
   v24 = Unsqueeze <axes: ints = [2]> (v23)
   v25 = Cast <to: int = 1> (v24)
   v26 = Sub (c14, v25)
   v27 = Mul (v26, c15)
   v28 = Add (v22, v27)
   v29 = Softmax <axis: int = 3> (v28)
   v30 = MatMul (v12, c16)
   v31 = Add (v30, c17)
   v32 = Reshape (v31, c18)
   v33 = Transpose <perm: ints = [0, 2, 1, 3]> (v32)
   v34 = MatMul (v29, v33)
   v35 = Transpose <perm: ints = [0, 2, 1, 3]> (v34)
   v36 = Reshape (v35, c19)
   v37 = MatMul (v36, c20)
   v38 = Add (v37, c21)
   y0 = Add (v38, v12)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[2, -1, -3], [-2, 0, 1]], np.int64),
    'x1': np.array([[-3, 1, 2], [-1, 0, -2]], np.int64),
    'x2': np.array([[1, 2, 3], [4, 5, 6]], np.int64),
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
