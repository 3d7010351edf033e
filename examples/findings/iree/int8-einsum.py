"""
Bug: A segmentation fault in compiling an Einsum on int8
Kind: crash
Cause: torch-mlir's `convertTensorToElementType` cannot convert the product to 8 bits, and builds a
    `linalg.yield` of a null value
Source: fresh graph
Report: https://github.com/llvm/torch-mlir/issues/4725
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
UEsDBC0AAAAIAAAAIQASwWB7//////////8KABQAaW5wdXQwLm5weQEAEADMAwAAAAAAAJQBAAAA
AAAAnZI9TsRQDIRtl5wiXUBKs4iKA9CBaCio0IoNAgmxKItogFNwYOP5vLkASXb1nn/HM/69ubu+
vXf7tK9xNx8el/FyGL9fNuM0jE/75WPZvj3sl90s+9X29TCX/fC8fZ/rfnoxDeebzdk0/Az/fE7S
MsLD3C0i6xRhaeGe7tyzIlwxmMtUxtSlMsoTZUzFlLdK6dNrijAdVcdwq0tdg9JVr4KrsqlkGWhX
KVWzXd0guahc1QulFxZOFag23kYF1gemzK4VtK8fMIOxcPeh/k3Tg1d1wKRQDSS0xJW52FBXpxGw
BKxYgQelNz0MJp+wajZNC0uZFDcFCJgwmvdAjSyjswJK5TA11VEECplAQ6DGjJVwBCpXtTOm9sbo
JCi6GbYmKFZWA4GQAz0tV3JN4zbzcCOKvKWz5sjQVHzEWogVIVPjCU2yUcjBWojTRG941SzBMijP
KR6tB2M1Fb0IR2VRFK8IopOxOBI46QbDQTlEMlgEAoonhPc6a8Oc7e0ttpbhqLhDSBkEu2kOWnvr
EeyPHSlS1h9QSwMELQAAAAgAAAAhACqSIlz//////////woAFABpbnB1dDEubnB5AQAQAFMBAAAA
AAAAsAAAAAAAAACdTjEOwjAMPHvkFd0CUpcy8gA2EAsDE6poEEiIohaxAK/gweYu/IAodi7nO9uf
9Xa12RkeeKYuj4chLar0OjeprtKxH+5De933Q5fFL9vLmMmPp/aW+Z/Om6ae1dW7+vtMEIAxhTHg
FrxwuAMRZgxnqIBwXh5C1UK8EH0mGeCUMIjp52OltdzFSYv/DJpnrEsexchWZRMKyPJlUe1Q+mqO
az3SZbxJQcBMr/YNAQ3EF1BLAQItAy0AAAAIAAAAIQASwWB7lAEAAMwDAAAKAAAAAAAAAAAAAACA
AQAAAABpbnB1dDAubnB5UEsBAi0DLQAAAAgAAAAhACqSIlywAAAAUwEAAAoAAAAAAAAAAAAAAIAB
0AEAAGlucHV0MS5ucHlQSwUGAAAAAAIAAgBwAAAAvAIAAAAA
""")))

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
model (int8[4,211] x0, int8[211] x1) => (double[211,4] y0) {
   v0 = Einsum <equation: string = "ab,b->ba"> (x0, x1)
   y0 = Cast <to: int = 11> (v0)
}
""").SerializeToString()

inputs = {
    'x0': archive["input0"],
    'x1': np.array([0, -1, 0, 0, 1, 0, -1, 0, -1, 1, -1, 0, -1, 0, 2, 1, -1, 2, 1, -1, 0, 2, 0, 2, 2, 0,
            0, -1, -1, 1, 1, -1, -1, 1, 2, -1, -1, 1, 0, 2, 1, -1, 0, -1, 2, 0, -1, 2, 2, 2, 2,
            1, -1, 0, 0, -1, -1, 1, -1, -1, -1, 1, 0, 0, 0, -1, -1, 0, -1, 0, 1, -1, 1, 2, -1,
            0, 0, 2, -1, 2, 0, 2, -1, 2, 1, 2, -1, 2, 2, 0, 2, 1, 2, 1, 0, 1, 0, -1, 0, 1, 0, 2,
            1, 0, -1, 2, 2, 2, 1, -1, -1, 2, 0, 0, -1, -1, 0, -1, -1, 0, -1, 1, 1, 1, 2, 1, 2,
            0, 2, -1, -1, -1, 0, 0, 2, -1, 1, 0, 0, -1, 0, 0, 1, 0, 2, 0, 0, 1, 2, 0, 1, 0, 2,
            2, 1, 2, 2, -1, 2, 0, 0, 2, -1, 0, 0, 2, 0, 0, 0, -1, 2, -1, 0, 2, 1, 2, 2, 1, 1,
            -1, 0, 0, -1, 1, 1, 0, 2, 2, -1, 0, 0, 0, 2, 2, 2, -1, 1, 2, 0, 2, 2, -1, 2, 2, -1,
            1, 1, 0, 1, 0, 0], np.int8),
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
