"""IREE, from ONNX through torch-mlir, at optimisation level 3. The baseline is level 0."""

from __future__ import annotations

import importlib.metadata
import sys
from typing import Any

import ml_dtypes
import numpy as np
import onnx
from iree import runtime
from iree.compiler import ir
from iree.compiler.api import Output, Session, Source
from iree.compiler.extras import onnx_importer
from isomer_protocol import Array, Settings, as_refusal, kept_for_reruns
from isomer_script import Script

VERSION = importlib.metadata.version("iree-base-compiler")

CPU_FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
]


def hal_driver(target: str) -> str:
    return "cuda" if target == "cuda" else "local-sync"


def start(target: str) -> None:
    try:
        runtime.get_device(hal_driver(target))
    except Exception as error:
        sys.exit(f"the target {target} needs a GPU, and IREE finds none: {error}")


@as_refusal()
def to_mlir(proto: Any) -> bytes:
    info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(proto))
    module = info.create_module(context=ir.Context()).operation
    onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    return str(module).encode()


@kept_for_reruns
def build(proto: Any, settings: Settings) -> Any:
    """In this process, so that a crash of the compiler is seen as one."""
    session = Session()
    session.set_flags(
        *(["--iree-hal-target-device=cuda"] if settings.target == "cuda" else CPU_FLAGS),
        "--iree-input-demote-f64-to-f32=false",
        "--iree-opt-level=O3" if settings.optimise else "--iree-opt-level=O0",
    )
    session.context.enable_multithreading(False)
    errors: list[str] = []

    def note(diagnostic: Any) -> bool:
        if diagnostic.severity.name == "ERROR":
            errors.append(diagnostic.message)
        return True

    mlir, invocation, output = to_mlir(proto), session.invocation(), Output.open_membuffer()
    with session.context.attach_diagnostic_handler(note):
        if not (invocation.parse_source(Source.wrap_buffer(session, mlir)) and invocation.execute()):
            raise (RuntimeError if settings.optimise else NotImplementedError)("\n".join(errors))
    invocation.output_vm_bytecode(output)
    return runtime.load_vm_flatbuffer(bytes(output.map_memory()), driver=hal_driver(settings.target))


def execute(model: bytes, inputs: dict[str, Array], settings: Settings) -> list[Array]:
    proto = onnx.load_from_string(model)
    module = build(proto, settings)
    arrays = list(inputs.values())
    if settings.bfloat16:
        arrays = [x.view(ml_dtypes.bfloat16) if x.dtype == np.uint16 else x for x in arrays]
    results = module[proto.graph.name](*arrays)
    outputs = [np.array(y.to_host()) for y in (results if len(proto.graph.output) > 1 else [results])]
    if settings.bfloat16:
        outputs = [y.view(np.uint16) if y.dtype == ml_dtypes.bfloat16 else y for y in outputs]
    # IREE's integers have no sign.
    unsigned = [y.type.tensor_type.elem_type == onnx.TensorProto.UINT8 for y in proto.graph.output]
    return [y.view(np.uint8) if fix and y.dtype == np.int8 else y for y, fix in zip(outputs, unsigned)]


run = execute
script = Script(execute)
