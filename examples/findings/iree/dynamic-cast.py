"""
Bug: With symbolic sizes, a slice update of a product does not compile at `O3`
Kind: error
Cause: A `tensor.cast` stays between `flow.tensor.update` and `flow.tensor.reshape`, and ConvertToStream
    cannot lower it
Source: variant
Report: none found
"""
# Seen with iree 3.14.0, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import onnx
from typing import Any
from iree import runtime
from iree.compiler import ir
from iree.compiler.api import Output
from iree.compiler.api import Session
from iree.compiler.api import Source
from iree.compiler.extras import onnx_importer

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
model (float[n2,1,n2] x0, float[1,n2,n2,n2] x1) => (float[1,?,1,?] y0) 
   <int64 c0 =  {1}, int64[1] c1 =  {0}, int64 c2 =  {0}, int64[1] c3 =  {0}, int64 c4 =  {1}, int64[1] c5 =  {0}, int64 c6 =  {0}, int64[1] c7 =  {0}, int64[2] c8 =  {1,1}, int64[1] c9 =  {0}, int64[1] c10 =  {1}, int64[1] c11 =  {3}, int64[1] c12 =  {1}, float c13 =  {4}>
{
   v0 = Shape (x0)
   v1 = Gather (v0, c0)
   v2 = Unsqueeze (v1, c1)
   v3 = Gather (v0, c2)
   v4 = Unsqueeze (v3, c3)
   v5 = Gather (v0, c4)
   v6 = Unsqueeze (v5, c5)
   v7 = Gather (v0, c6)
   v8 = Unsqueeze (v7, c7)
   v9 = Concat <axis: int = 0> (v2, v4, v6, v8)
   v10 = Reshape (x0, v9)
   v11 = Einsum <equation: string = "abij,abjk->abik"> (v10, x1)
   v12, v13 = Split <axis: int = 3> (v11, c8)
   v14 = Slice (v11, c9, c10, c11, c12)
   v15 = Concat <axis: int = 3> (v14, v13)
   y0 = Sum (v15, c13)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[-0.8453154, 1.1566739]], [[-2.5456128, 2.4805646]]], np.float32),
    'x1': np.full((1, 2, 2, 2), -1.0078125, np.float32),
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
    session.set_flags(*CPU_FLAGS, '--iree-input-demote-f64-to-f32=false', '--iree-opt-level=O0')
    session.context.enable_multithreading(False)
    errors: list[str] = []

    def note(diagnostic: Any) -> bool:
        if diagnostic.severity.name == 'ERROR':
            errors.append(diagnostic.message)
        return True
    mlir, invocation, output = (to_mlir(proto), session.invocation(), Output.open_membuffer())
    with session.context.attach_diagnostic_handler(note):
        if not (invocation.parse_source(Source.wrap_buffer(session, mlir)) and invocation.execute()):
            raise NotImplementedError('\n'.join(errors))
    invocation.output_vm_bytecode(output)
    return runtime.load_vm_flatbuffer(bytes(output.map_memory()), driver=hal_driver('cpu'))

# Without optimisation, it runs.
proto = onnx.load_from_string(model)
module = build(proto)
arrays = list(inputs.values())
results = module[proto.graph.name](*arrays)
outputs = [np.array(y.to_host()) for y in (results if len(proto.graph.output) > 1 else [results])]
unsigned = [y.type.tensor_type.elem_type == onnx.TensorProto.UINT8 for y in proto.graph.output]
outputs = [y.view(np.uint8) if fix and y.dtype == np.int8 else y for y, fix in zip(outputs, unsigned)]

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

try:
    proto = onnx.load_from_string(model)
    module = build(proto)
    arrays = list(inputs.values())
    results = module[proto.graph.name](*arrays)
    outputs = [np.array(y.to_host()) for y in (results if len(proto.graph.output) > 1 else [results])]
    unsigned = [y.type.tensor_type.elem_type == onnx.TensorProto.UINT8 for y in proto.graph.output]
    outputs = [y.view(np.uint8) if fix and y.dtype == np.int8 else y for y, fix in zip(outputs, unsigned)]
except Exception:
    traceback.print_exc()
    sys.exit(1)
