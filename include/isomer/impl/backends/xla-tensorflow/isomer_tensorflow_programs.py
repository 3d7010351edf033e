"""How a user's TensorFlow program is run for isomer_array_programs."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import numpy as np
import tensorflow as tf
from isomer_array_programs import BadProgram, Framework, Noise, check_with, rounding_of

Operation = Callable[[str, Any], Any]  # Takes its kind and its operands.

# Their errors grow with the magnitudes of their terms, whatever cancels.
_SUM_NAMES = """
Add AddV2 AddN Sub BiasAdd BiasAddGrad Sum Mean Cumsum MatMul BatchMatMulV2 BatchMatMulV3 Einsum Conv2D Conv3D
DepthwiseConv2dNative Conv2DBackpropInput Conv2DBackpropFilter AvgPool
"""
_SUMS = set(_SUM_NAMES.split())
_EXACT_NAMES = """
Abs BroadcastTo Ceil ConcatV2 Const ExpandDims Fill Floor GatherNd GatherV2 Identity Max MaxPool Maximum Min
Minimum Neg OneHot Pack Pad PadV2 ReadVariableOp Relu Relu6 Reshape ResourceGather ReverseV2 Round Select
SelectV2 Sign Slice Split SplitV Squeeze StopGradient StridedSlice Tile TopKV2 Transpose Unpack ZerosLike
Bitcast
"""
_EXACT = set(_EXACT_NAMES.split())
# These take many steps, and are right only for operands that differ by rounding. The gradients among them
# read a result that the tape kept before it got its noise.
_COMPOSED_NAMES = """
AdjustContrastv2 AdjustHue AdjustSaturation Betainc Cholesky Cross CumulativeLogsumexp Digamma EluGrad Erfinv
FusedBatchNormV3 FusedBatchNormGradV3 HSVToRGB Igamma Igammac LRN LRNGrad Lgamma LinSpace LogMatrixDeterminant
LogSoftmax MatrixDeterminant MatrixInverse MatrixSolve MatrixTriangularSolve Ndtri Polygamma RGBToHSV
ResizeBilinear SelfAdjointEigV2 SeluGrad SigmoidGrad Softmax SoftmaxCrossEntropyWithLogits
SparseSoftmaxCrossEntropyWithLogits Svd TanhGrad TridiagonalMatMul TridiagonalSolve Zeta
"""
_COMPOSED = set(_COMPOSED_NAMES.split())
# XLA's Jacobi iterations stop at about float32's precision, whatever the dtype.
_ITERATED = {"SelfAdjointEigV2", "Svd"}
_QUANTISERS = ("FakeQuant", "QuantizeAndDequantize", "Dequantize")


def _is_float(x: Any) -> bool:
    return bool(tf.is_tensor(x) and (x.dtype.is_floating or x.dtype.is_complex))


def _with_gradients(model: Any) -> Any:
    def call(*arguments: Any) -> Any:
        sources = list(filter(_is_float, tf.nest.flatten(arguments)))
        with tf.GradientTape() as tape:
            tape.watch(sources)
            results = model(*arguments)
            ys = [tf.reshape(y, [-1]) for y in filter(_is_float, tf.nest.flatten(results))]
            # Equal weights would give a softmax no gradient.
            losses = [tf.reduce_sum(y * tf.cast(tf.range(tf.size(y)) % 7 * 2 - 5, y.dtype)) for y in ys]
        gradients = tape.gradient(
            losses, [*sources, *getattr(model, "trainable_variables", ())], unconnected_gradients="zero"
        )
        return results, list(map(tf.convert_to_tensor, gradients))

    return call


def _magnitude(x: Any) -> Any:
    is_real = _is_float(x) or (isinstance(x, np.ndarray) and x.dtype.kind == "f")
    return tf.cast(tf.abs(x), x.dtype) if is_real else x


def _doubted_cast(x: Any, y: Any, noise: Noise) -> Any:
    """A NaN, or a float out of range, may become any integer."""
    whole = np.trunc(np.real(x.numpy()).astype(np.float64))
    fits = (y.dtype.min <= whole) & (whole < y.dtype.max + 1)
    return tf.constant(np.where(fits, y.numpy(), noise.sign > 0), y.dtype)


def _masses(kind: str, run: Operation, operands: Any, results: Any) -> Any:
    """What the rounding error of each result is in proportion to."""
    if kind in _SUMS:
        return run("AddV2" if kind == "Sub" else kind, tf.nest.map_structure(_magnitude, operands))
    if kind.startswith(_QUANTISERS):  # They add an offset as large as their range.
        bounds = [np.abs(x).max() for x in operands[1:] if _is_float(x) or type(x) is float]
        return tf.nest.map_structure(lambda y: tf.abs(y) + max(bounds, default=0), results)
    return results


def _noisily(kind: str, run: Operation, operands: Any, noise: Noise) -> Any:
    def moved(y: Any, mass: Any) -> Any:
        if not _is_float(y):
            return y
        excess = max(1, 2**-24 / rounding_of(y.numpy().dtype)) if kind in _ITERATED else 1
        return y + noise.error_for(y.numpy(), excess * mass.numpy())

    if kind in _COMPOSED or kind.startswith(_QUANTISERS):
        exact = 1 if kind == "Polygamma" else 0  # Its order must stay whole.
        operands = [*operands[:exact], *tf.nest.map_structure(lambda x: moved(x, x), operands[exact:])]
    results = run(kind, operands)
    ys = tf.nest.flatten(results)
    if kind == "Cast" and ys[0].dtype.is_integer and _is_float(x := tf.nest.flatten(operands)[0]):
        return tf.nest.pack_sequence_as(results, [_doubted_cast(x, ys[0], noise)])
    if kind in _EXACT or not any(map(_is_float, ys)) or (kind == "Cast" and ys[0].dtype.size > 2):
        return results
    return tf.nest.map_structure(moved, results, _masses(kind, run, operands, results))


@contextlib.contextmanager
def _eagerly(noise: Noise | None) -> Iterator[None]:
    """Every operation passes one of two places, which are private API."""
    from tensorflow.python import pywrap_tfe
    from tensorflow.python.eager import execute

    quickly, slowly = pywrap_tfe.TFE_Py_FastPathExecute, execute.execute
    drawn = []
    busy = threading.Lock()  # Making noise takes operations too.

    def intercept(kind: str, run: Operation, operands: Any) -> Any:
        if "Random" in kind or "TruncatedNormal" in kind:
            drawn.append(kind)
        if not noise or busy.locked():
            return run(kind, operands)
        with busy:
            return _noisily(kind, run, operands, noise)

    def quick(context: Any, kind: str, name: Any, *operands: Any) -> Any:
        return intercept(kind, lambda op, xs: quickly(context, op, name, *xs), operands)

    def slow(kind: Any, num_outputs: int, inputs: Any, attrs: Any, ctx: Any, name: Any = None) -> Any:
        return intercept(
            tf.compat.as_str(kind), lambda op, xs: slowly(op, num_outputs, xs, attrs, ctx, name), inputs
        )

    tf.config.run_functions_eagerly(True)
    try:
        with (
            mock.patch.object(pywrap_tfe, "TFE_Py_FastPathExecute", quick),
            mock.patch.object(execute, "execute", slow),
        ):
            yield
    finally:
        tf.config.run_functions_eagerly(False)
    if drawn:
        raise BadProgram(
            f"a call draws numbers ({drawn[0]}), and XLA draws others. Build a layer before it is called"
        )


@contextlib.contextmanager
def _fresh(_wide: bool) -> Iterator[None]:
    tf.random.set_seed(0)
    yield


TENSORFLOW = Framework(
    tf.is_tensor,
    lambda x: tf.constant(x) if isinstance(x, np.ndarray) else x,
    tf.nest.map_structure,
    lambda model, _: tf.function(model, jit_compile=True),
    _with_gradients,
    _eagerly,
    _fresh,
)
check = functools.partial(check_with, TENSORFLOW)
