"""
Bug: A segmentation fault in compiling a Gather from the Shape of a ConvTranspose whose kernel has a symbolic
    size
Kind: crash
Cause: The ONNX importer's `type_proto_to_type` takes an unknown rank for rank 0, and
    `AtenIndexSelectOp::fold` then reads from the empty shape
Source: fresh graph
Report: probably https://github.com/llvm/torch-mlir/issues/3593
"""
# Seen with iree 3.14.0, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import base64, io
import onnx
from typing import Any
from iree import runtime
from iree.compiler import ir
from iree.compiler.api import Output
from iree.compiler.api import Session
from iree.compiler.api import Source
from iree.compiler.extras import onnx_importer
import subprocess

archive = np.load(io.BytesIO(base64.b64decode("""
UEsDBC0AAAAIAAAAIQCriknF//////////8KABQAaW5wdXQwLm5weQEAEAAICgAAAAAAACACAAAA
AAAAnVa9TsMwEDYrUx4hW0DqEPGzIFR7YgNlYWCiFU3FgGiUIhaE1HfgBfIkjR8lj0Kc+uLzZ6dI
VLJ8dn1/33137c/D433xdCI+xVe2KrcvdXaTZrfrq2yWZutN/VEv35839ao093fLt23Z329fl1XZ
n88uZullfn0+S7/Tf35OhdjJfrVCCCVEqtzZ20nm535V2smCdsXe7n1bgtlPtPuOdMzOZfQ36vN4
2tC20odcTHyBDsqYl5VT61+jLwk+2T2dtb3r+D3YUfa7KpIT+d7N7Vt7zlWIldFvjC8Z2iHfDeEC
WBqcFMRHMs/NwxDy0Lb2/H3D9IQEWfq+DA6FFkHuiY7nEq1/hHsjl6S/FupgO7X2m1aEebb+TlgF
HJJQL+QTyMbOwmKOHPLqanxiLY74FtrvHQ8L0ItxsdJ+jNhbUd+RHI71M+LaTcWEdYz4zzXYjPAA
8xxnG8YtWT2k68sO8C/0hD7za/ps8DN3vB/7Hfg4ciqG9RFsB77O4R3ulANgYbgnuA9ec+QMs1Xh
LPgj5sC2vdPtof9iXKFlZhzVapy9LI88Ugd8s+B8Bmya1j+jf173Lsav1vkZsd07XM05UXHbOJeI
a2Z5847v0s1/L/7W9S3/7Tb4qgnuYDwN5wFbFF/DsAgwYGcFedHbBDg/3Gnf1jAPp/jE9Bp7T73f
RfDkNTe9xWuZsNjwd5p0vf8LgCGvdxF7I8E+5yjgGs66X1BLAQItAy0AAAAIAAAAIQCriknFIAIA
AAgKAAAKAAAAAAAAAAAAAACAAQAAAABpbnB1dDAubnB5UEsFBgAAAAABAAEAOAAAAFwCAAAAAA==
""")))

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
model (float[n2,n305] x0, float[1,n5,n3] x1) => (float[?,1,?] y0) 
   <float c0 =  {0}, float c1 =  {0}, float c2 =  {0}, int64[3] c3 =  {-1,1,305}, int64 c4 =  {2}, int64[3] c5 =  {2,1,307}, float c6 =  {1}, float c7 =  {6}>
{
   v0 = Mod <fmod: int = 1> (x0, x0)
   v1 = Equal (v0, c0)
   v2 = Not (v1)
   v3 = Less (x0, c1)
   v4 = Less (x0, c2)
   v5 = Xor (v3, v4)
   v6 = And (v2, v5)
   v7 = Add (v0, x0)
   v8 = Where (v6, v7, v0)
   v9 = Transpose <perm: ints = [0, 1]> (v8)
   v10 = Reshape (v9, c3)
   v11 = ConvTranspose <pads: ints = [0, 0], output_padding: ints = [0]> (v10, x1)
   v12 = Shape (v11)
   v13 = Gather (v12, c4)
   v14 = Cast <to: int = 1> (v13)
   v15 = Expand (v14, c5)
   y0 = Clip (v15, c6, c7)
}
""").SerializeToString()

inputs = {
    'x0': archive["input0"],
    'x1': np.array([[[-1.0, -1.0, 1.0], [0.0, -1.0, 2.0], [1.0, 1.0, 1.0], [1.0, 1.0, -1.0], [-1.0, -1.0,
            -1.0]]], np.float32),
}

CPU_FLAGS = ['--iree-hal-target-device=local', '--iree-hal-local-target-device-backends=llvm-cpu', '--iree-llvmcpu-target-cpu=host']
def hal_driver(target):
    return 'cuda' if target == 'cuda' else 'local-sync'
def to_mlir(proto):
    info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(proto))
    module = info.create_module(context=ir.Context()).operation
    onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    return str(module).encode()
def build(proto):
    session = Session()
    session.set_flags(*CPU_FLAGS, '--iree-input-demote-f64-to-f32=false', '--iree-opt-level=O3')
    session.context.enable_multithreading(False)
    errors: list[str] = []

    def note(diagnostic: Any) -> bool:
        if diagnostic.severity.name == 'ERROR':
            errors.append(diagnostic.message)
        return True
    mlir, invocation, output = (to_mlir(proto), session.invocation(), Output.open_membuffer())
    with session.context.attach_diagnostic_handler(note):
        if not (invocation.parse_source(Source.wrap_buffer(session, mlir)) and invocation.execute()):
            raise RuntimeError('\n'.join(errors))
    invocation.output_vm_bytecode(output)
    return runtime.load_vm_flatbuffer(bytes(output.map_memory()), driver=hal_driver('cpu'))

if "child" not in sys.argv:  # It may die, or never end.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout=310).returncode
    except subprocess.TimeoutExpired:
        status = "none after 310 s"
    print("exit status:", status)
    sys.exit(status if status in (0, 2) else 1)
proto = onnx.load_from_string(model)
module = build(proto)
arrays = list(inputs.values())
results = module[proto.graph.name](*arrays)
outputs = [np.array(y.to_host()) for y in (results if len(proto.graph.output) > 1 else [results])]
unsigned = [y.type.tensor_type.elem_type == onnx.TensorProto.UINT8 for y in proto.graph.output]
outputs = [y.view(np.uint8) if fix and y.dtype == np.int8 else y for y, fix in zip(outputs, unsigned)]
