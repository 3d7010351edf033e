"""ONNX Runtime. The baseline is the same model with every graph optimisation off."""

from __future__ import annotations

import ctypes
import re
import sys
from typing import Any

import isomer_ort_feedback as feedback
import numpy as np
import onnxruntime as ort
from isomer_onnx_functions import seeds as seeds
from isomer_protocol import Array, Settings, kept_for_reruns
from isomer_script import Script
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel

VERSION = ort.__version__

# Names for `disabled_optimizers`, which ignores those that it does not know. The first that cures a fault
# gets the blame, so a fusion comes before those whose results it takes in, and the broadest come last.
_OPTIMISERS = """
EmbedLayerNormFusion AttentionFusion BiasSkipLayerNormFusion SkipLayerNormFusion BiasGeluFusion
EliminateSlice UnsqueezeElimination ExpandElimination CastElimination CastChainElimination
PreShapeNodeElimination DivMulFusion FuseReluClip GemmSumFusion GemmTransposeFusion
NotWhereFusion ConvAddFusion ConvMulFusion ConvBNFusion Pad_Fusion MatMul_BatchNormalization_Fusion
ConstantSharing CommonSubexpressionElimination ReshapeFusion GeluFusionL1 GeluFusionL2
LayerNormFusionL1 LayerNormFusionL2 SimplifiedLayerNormFusion
GemmActivationFusion ConvActivationFusion ConvAddActivationFusion MatMulActivationFusion
GatherSliceToSplitFusion GatherToSliceFusion SliceConcatToSpaceToDepthFusion MatmulTransposeFusion
MatMulScaleFusion FastGeluFusion QuickGeluFusion SwiGluFusion BiasSoftmaxFusion
Avx2WeightS8ToU8Transformer DoubleQDQPairsRemover QDQPropagationTransformer QDQS8ToU8Transformer
ReluQuantRewrite ClipQuantRewrite QDQSelectorActionTransformer QDQFinalCleanupTransformer
WeightBiasQuantization MatMulIntegerToFloatFusion DynamicQuantizeMatMulFusion
FuseFp16InitializerToFp32NodeTransformer NchwcTransformer NhwcTransformer TransposeOptimizer
MatMulAddFusion EliminateIdentity NoopElimination ConstantFolding
"""
PASSES = [*_OPTIMISERS.split(), "layout level", "extended level"]
KNOWN_PASSES: list[str] = []

fired = feedback.fired


def start(target: str) -> None:
    ort.set_default_logger_severity(4)
    KNOWN_PASSES.extend(feedback.known_passes())
    if target != "cuda":
        return
    if "CUDAExecutionProvider" not in ort.get_available_providers():
        sys.exit("the target cuda needs a GPU and the package onnxruntime-gpu")
    try:
        ort.OrtValue.ortvalue_from_numpy(np.zeros(1, np.float32), "cuda")
    except Exception as error:
        sys.exit(f"the target cuda needs a GPU, and ONNX Runtime finds none: {error}")


@kept_for_reruns
def create_session(model: bytes, settings: Settings) -> Any:
    options = ort.SessionOptions()
    options.intra_op_num_threads = 3 if settings.threaded else 1
    if settings.threaded:
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    choices = {"providers": ["CPUExecutionProvider"], "enable_fallback": False}
    if settings.target == "cuda":
        # Any other search may choose Winograd or FFT convolutions.
        cuda = {"use_tf32": 0, "cudnn_conv_algo_search": "DEFAULT"}
        choices.update(providers=["CUDAExecutionProvider"], provider_options=[cuda])
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    if settings.quantised:  # By default, both give up exactness for speed.
        options.add_session_config_entry("session.x64quantprecision", "1")
        options.add_session_config_entry("session.qdq_matmulnbits_accuracy_level", "1")
    if "cast-chains" in settings.modes:
        options.add_session_config_entry("optimization.enable_cast_chain_elimination", "1")
    if "int8-kernels" in settings.modes:
        options.add_session_config_entry("session.qdqisint8allowed", "1")
    if "no-prepacking" in settings.modes:
        options.add_session_config_entry("session.disable_prepacking", "1")
    if "fixed-sizes" in settings.modes:  # A symbol is named after its size.
        for size in set(re.findall(rb"\x12[\x02-\x09]n(\d+)", model)):
            options.add_free_dimension_override_by_name(f"n{int(size)}", int(size))
    if settings.disabled_passes:
        choices.update(disabled_optimizers=settings.disabled_passes)
    if "no-gemm" in settings.modes:  # At fixed sizes, it takes the products that later fusions look for.
        choices.update(disabled_optimizers=(*settings.disabled_passes, "MatMulAddFusion"))
    if "TransposeOptimizer" in settings.disabled_passes:  # It runs again under another name.
        again = "TransposeOptimizer_CPUExecutionProvider"
        choices.update(disabled_optimizers=(*choices["disabled_optimizers"], again))  # type: ignore[misc]
    if "layout level" in settings.disabled_passes:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    if "extended level" in settings.disabled_passes:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    if not settings.optimise:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    if settings.traced:
        return feedback.traced_session(model, options, choices, "cast-chains" in settings.modes)
    return ort.InferenceSession(model, options, **choices)


def run_with_bfloat16(session: Any, inputs: dict[str, Array]) -> list[Array]:
    """NumPy has no bfloat16 (ONNX type 16), so uint16 carries its bits."""
    feed = {
        name: ort.OrtValue.ortvalue_from_numpy_with_onnx_type(x, 16)
        if x.dtype == np.uint16
        else ort.OrtValue.ortvalue_from_numpy(x)
        for name, x in inputs.items()
    }
    return [
        np.frombuffer(ctypes.string_at(y.data_ptr(), y.tensor_size_in_bytes()), np.uint16).reshape(y.shape())
        if y.element_type() == 16
        else y.numpy().copy()
        for y in session.run_with_ort_values(None, feed)
    ]


def execute(model: bytes, inputs: dict[str, Array], settings: Settings) -> Any:
    session = create_session(model, settings)
    if settings.bfloat16:
        return run_with_bfloat16(session, inputs)
    return session.run(None, inputs)


def run(model: bytes, inputs: dict[str, Array], settings: Settings) -> Any:
    try:
        return execute(model, inputs, settings)
    except Exception as error:
        if "fallback to CPU EP has been explicitly disabled" in str(error):
            raise NotImplementedError("the GPU has no kernel for one of its nodes") from None
        # An optimiser may have made the node that has no kernel, and that is a bug.
        if settings.optimise or not (isinstance(error, NoKernel) or "not supported" in str(error)):
            raise
        raise NotImplementedError(error) from None


script = Script(execute)
