"""The calls that generated TensorFlow programs are made of, as templates; see isomer_templates.

A template allows only what TensorFlow documents as valid and promises one result for. So indices are in
range, and divisors are not zero. No difference equals a tolerance, where eager goes against its
documentation. An indented line continues the one before it.
"""

from __future__ import annotations


def _each(prefix: str, names: str, arguments: str) -> str:
    return "".join(f"{prefix}.{name}({arguments})\n" for name in names.split())


_ELEMENTWISE = [
    _each("tf.math", "abs sign negative square round rint floor ceil sigmoid tanh softplus", "x[...]"),
    _each("tf.math", "log_sigmoid erf erfc expm1 sinh cosh asinh atan angle conj real imag", "x[...]"),
    _each("tf.math", "bessel_i0 bessel_i0e bessel_i1 bessel_i1e reciprocal_no_nan is_finite", "x[...]"),
    _each("tf.math", "log log1p sqrt rsqrt lgamma digamma reciprocal", "positive[...]"),
    _each("tf.math", "asin acos atanh erfinv ndtri erfcinv", "unit[...]"),
    _each("tf.nn", "relu relu6 elu selu softsign silu gelu l2_loss crelu", "x[...]"),
    _each("tf.math", "maximum minimum squared_difference divide_no_nan multiply_no_nan", "x[...], x[...]"),
    _each("tf.math", "nextafter less_equal not_equal", "x[...], x[...]"),
    _each("tf.math", "atan2 xdivy truediv floordiv floormod", "x[...], nonzero[...] | nonzero[()]"),
    _each("tf.math", "xlogy xlog1py", "x[...], positive[...]"),
    _each("tf.math", "igamma igammac", "positive[...], positive[...]"),
    _each("tf.raw_ops", "Div RealDiv Mod TruncateDiv TruncateMod", "x=x[...], y=nonzero[...]"),
    _each("tf.raw_ops", "FloorDiv FloorMod TruncateDiv TruncateMod", "x=extreme[...], y=positive[...]"),
    _each("tf.bitwise", "bitwise_and bitwise_or bitwise_xor", "extreme[...], extreme[...]"),
    _each("tf.bitwise", "left_shift right_shift", "extreme[...], below(8)[...]"),
    """
tf.math.pow(positive[...], x[...])
tf.math.pow(x[...], below(5)[...] | between(0, 5))
tf.math.zeta(positive[...] + 1, positive[...])
tf.math.polygamma(below(4)[...], positive[...])
tf.math.betainc(positive[...], positive[...], unit[...])
tf.math.polyval([x[...], x[()], x[...]], x[...])
tf.math.add_n([x[...], x[...], x[...]])
tf.nn.leaky_relu(x[...], number)
tf.clip_by_value(x[...], -positive[()] | 0, positive[...] | between(1, 3))
tf.clip_by_norm(x[..., n], fraction, None | axis)
tf.bitwise.invert(extreme[...])
tf.raw_ops.PopulationCount(x=extreme[...])
tf.raw_ops.ApproximateEqual(x=x[...], y=x[...], tolerance=0.3 | 1.1)
tf.raw_ops.Bucketize(input=x[...], boundaries=[-2.5, 0.0, fraction, 2.0] | [number] | [])
tf.cast(positive[...], dtype)
tf.dtypes.saturate_cast(extreme[...], dtype)
tf.raw_ops.Cast(x=x[...], DstT=tf.float32 | tf.float16 | tf.bfloat16 | tf.bool, Truncate=flag)
tf.bitcast(extreme[..., 2 | 4], tf.int8 | tf.uint16 | tf.int32 | tf.int64)
tf.complex(x[...], x[...] | x[()])
tf.where(mask[..., n] | mask[n], x[..., n], x[..., n] | x[()])
tf.raw_ops.Select(condition=mask[n] | mask[()], x=x[n, m], y=x[n, m])
""",
]

_REDUCTIONS = [
    _each("tf.math", "reduce_sum reduce_prod reduce_mean reduce_max reduce_min", "x[..., n], axes, flag"),
    _each("tf.math", "reduce_logsumexp reduce_variance", "x[..., n], axes, flag"),
    _each("tf.math", "reduce_any reduce_all", "x[..., n] > 0, axes, flag"),
    _each("tf.math", "reduce_euclidean_norm count_nonzero", "x[..., n], axes, flag"),
    _each("tf.math", "cumsum cumprod cumulative_logsumexp", "x[..., n], axis, flag, flag"),
    _each("tf.math", "argmax argmin", "x[..., n], axis, tf.int32 | tf.int64 | tf.int16"),
    _each("tf.math", "softmax log_softmax l2_normalize", "x[..., n], axis"),
    _each("tf.math", "unsorted_segment_sum unsorted_segment_prod", "x[n, ...], index(m)[n] - (0 | 1), m"),
    _each("tf.math", "unsorted_segment_max unsorted_segment_min", "x[n, ...], index(m)[n] - (0 | 1), m"),
    _each("tf.math", "unsorted_segment_mean unsorted_segment_sqrt_n", "x[n, k, ...], index(m)[n, k], m"),
    """
tf.norm(x[..., n], 1 | 2 | 3 | np.inf, None | axis, flag)
tf.math.zero_fraction(x[...])
tf.math.bincount(index(m)[k], None | x[k], minlength=m, maxlength=m, binary_output=False)
tf.raw_ops.DenseBincount(input=index(m)[n] | index(m)[k, n], size=between(1, 7), weights=x[0,],
    binary_output=flag)
tf.raw_ops.DenseBincount(input=index(m)[k, n], size=between(1, 7), weights=x[k, n])
tf.math.confusion_matrix(index(m)[n], index(m)[n], m, None | x[n])
tf.math.top_k(x[..., n], between(1, n))[0 | 1]
tf.math.in_top_k(index(m)[n], x[n, m], between(0, m))
tf.sort(x[..., n] | extreme[..., n], axis, "ASCENDING" | "DESCENDING")
tf.argsort(x[..., n], axis, "ASCENDING" | "DESCENDING", stable=True)
tf.searchsorted(ascending[..., n], x[..., m], "left" | "right", tf.int32 | tf.int64)
tf.nn.moments(x[..., n], [axis], keepdims=flag)[0 | 1]
tf.nn.softmax_cross_entropy_with_logits(tf.nn.softmax(unit[..., n]), x[..., n])
tf.nn.sparse_softmax_cross_entropy_with_logits(index(n)[m], x[m, n])
tf.nn.sigmoid_cross_entropy_with_logits(unit[...], x[...])
tf.nn.weighted_cross_entropy_with_logits(unit[...], x[...], fraction)
tf.nn.log_poisson_loss(positive[...], x[...], flag)
""",
]

_MOVEMENT = [
    _each("tf", "tensor_scatter_nd_add tensor_scatter_nd_sub", "x[n, ...], index(n)[m, 1], x[m, ...]"),
    _each("tf", "tensor_scatter_nd_max tensor_scatter_nd_min", "x[n, n, ...], index(n)[m, 2], x[m, ...]"),
    """
tf.tensor_scatter_nd_update(x[n, ...], distinct(n)[n][:1, None], x[1, ...])
tf.scatter_nd(index(n)[k, m, 1], x[k, m, j], [n, j])
tf.gather(x[..., n], index(n)[m] | index(n)[()] | index(n)[m, k], axis=-1)
tf.gather(x[k, j, n, ...], index(n)[k, m] | index(n)[k], axis=2, batch_dims=0 | 1)
tf.gather_nd(x[k, n, n, ...], index(n)[k, m, 1 | 2], batch_dims=1)
tf.gather_nd(x[n, n, ...], index(n)[m, 0 | 1 | 2])
tf.nn.embedding_lookup(x[n, ...], index(n)[m], None | fraction)
tf.one_hot(index(n)[...] - (0 | 1), between(1, 7), x[()], x[()], -1 | 0)
tf.raw_ops.SparseToDense(sparse_indices=tf.constant([between(0, 2), 3]), output_shape=[n + 3],
    sparse_values=x[2] | x[()], default_value=x[()])
tf.dynamic_stitch([[0, 2], [between(0, 3), 3, 1]], [x[2, ...], x[3, ...]])
tf.roll(x[..., n], between(-9, 9) | index(9)[()], axis)
tf.roll(x[..., n], [between(-9, 9), between(-9, 9)], [axis, axis])
tf.reverse(x[..., n], [axis])
tf.reverse_sequence(x[n, m, ...], index(m + 1)[n], 1, 0)
tf.reverse_sequence(x[m, k, n], index(m + 1)[n], 0, 2)
tf.repeat(x[..., n], between(0, 3), None | axis)
tf.tile(x[n, m], [between(0, 3), between(1, 3)])
tf.broadcast_to(x[n, 1], [k, n, m])
tf.reshape(x[..., n], [-1] | [n, -1] | [-1, 1, n])
tf.transpose(x[..., n], conjugate=flag)
tf.expand_dims(x[..., n], axis)
tf.concat([x[..., n], x[..., n | m]], -1)
tf.concat([x[n, ...], x[m, ...]], 0)
tf.stack([x[..., n], x[..., n]], axis)
tf.unstack(x[..., n], n, -1)[0 | -1]
tf.split(x[..., n], [1, -1] | [-1, 1, 0], -1)[0 | 1]
tf.pad(x[n, m], [[between(0, 3), between(0, 3)], [between(0, 3), 0]], constant_values=x[()])
tf.pad(x[n, m], [[between(0, n), between(0, n)], [between(0, m), between(0, m)]], "REFLECT" | "SYMMETRIC")
tf.slice(x[n, ...], index(n)[1], [1 | -1 | 0])
tf.strided_slice(x[n, ...], [between(-7, 7)], [between(-7, 7)], [1 | 2 | -1 | -3], 0 | 1, 0 | 1)
tf.strided_slice(x[n, m], index(n)[1] - (0 | n), [between(-7, 7)], [1], 0, 0 | 1, 0, 0, 0 | 1)
tf.strided_slice(x[n, m], [0, between(-3, 3)], [0, between(-7, 7)], [1, 1 | -1 | 2], 0 | 2, 0 | 2, 0 | 1,
    0 | 1)
tf.raw_ops.TensorStridedSliceUpdate(input=x[n + 2, m], begin=[0 | 1], end=[2], strides=[1],
    value=x[1, m] | x[m] | x[()])
tf.raw_ops.TensorStridedSliceUpdate(input=x[5, m], begin=[4], end=[0], strides=[-2], value=x[2, m])
tf.nn.space_to_depth(x[k, 2 * n, 2 * m, j], 2)
tf.nn.depth_to_space(x[k, n, m, 4 * j], 2)
tf.space_to_batch(x[k, 2 * n, 3 * m - 1, ...], [2, 3], [[0, 2] | [1, 1], [1, 0] | [2, 2]])
tf.batch_to_space(x[6 * k, n, m, ...], [2, 3], [[0 | 1, 0 | 1], [0 | 2, 0 | 1]])
tf.math.invert_permutation(distinct(n)[n])
tf.unravel_index(index(n * m * k)[j] | index(n * m * k)[()], [n, m, k])
tf.sequence_mask(index(n + 2)[...], n)
tf.linspace(x[...], x[...], between(1, 7), axis=0 | -1)
tf.raw_ops.LinSpace(start=x[()], stop=x[()], num=between(1, 7))
tf.range(between(-9, 0), between(0, 9), 1 | 3 | 0.5 | 2.5, dtype=dtype)
tf.fill([n, m], x[()])
tf.meshgrid(x[n], x[m], indexing="xy" | "ij")[0 | 1]
tf.raw_ops.DataFormatDimMap(x=index(8)[...] - 4, src_format="NHWC" | "HWNC", dst_format="NCHW" | "WHCN")
tf.raw_ops.DataFormatVecPermute(x=x[4] | x[2] | x[4, 2], src_format="NHWC" | "HWNC",
    dst_format="NCHW" | "WHCN")
""",
]

_LINEAR_ALGEBRA = [
    _each("tf.linalg", "det trace expm", "invertible[..., n, n] / 4"),
    _each("tf.linalg", "cholesky logdet eigvalsh", "definite[..., n, n]"),
    """
tf.linalg.matmul(x[..., n, n], x[n, n] | x[..., n, n], flag, flag)
tf.linalg.matmul(x[..., n, n], x[..., n, n], adjoint_a=flag, adjoint_b=flag)
tf.linalg.matvec(x[..., n, m], x[m])
tf.tensordot(x[n, m, k], x[k, m, j], 0 | 1 | [[1, 2], [1, 0]])
tf.einsum("...ij,...jk->...ki" | "...ij,...jk->..." | "...ij,...jk->j..." | "...ij,...jk", x[..., n, m],
    x[..., m, k])
tf.einsum("iij->j" | "iij->ij" | "ijk->ki" | "iij->ji" | "ijk->", x[n, n, m])
tf.linalg.cross(x[..., 3], x[..., 3])
tf.linalg.band_part(x[..., n, m], between(-1, n), between(-1, m))
tf.linalg.tensor_diag(x[n, ...])
tf.linalg.tensor_diag_part(x[n, m, n, m] | x[n, n])
tf.linalg.diag(x[..., n], k=between(-3, 3), num_rows=-1 | n + 3, padding_value=0 | 3, align=alignment)
tf.linalg.diag(x[..., 3, n + 2], k=(-1, 1) | (0, 2) | (-3, -1), padding_value=0 | 3, align=alignment)
tf.linalg.diag_part(x[..., n, m], k=(between(-n, 0), between(0, m)) | between(-n, m), padding_value=3,
    align=alignment)
tf.linalg.set_diag(x[..., n + 1, n + 1], x[..., 3, n + 1], k=(-1, 1), align=alignment)
tf.linalg.set_diag(x[..., n, n + 1], x[..., n], k=0 | 1)
tf.linalg.inv(invertible[..., n, n], flag)
tf.linalg.slogdet(invertible[..., n, n])[0 | 1]
tf.linalg.solve(invertible[..., n, n], x[..., n, m], flag)
tf.linalg.triangular_solve(invertible[..., n, n], x[..., n, m] | x[n, m], flag, flag)
tf.linalg.cholesky_solve(invertible[..., n, n], x[..., n, m])
tf.linalg.lstsq(invertible[..., n, n], x[..., n, m], 0.0 | fraction)
tf.linalg.svd(invertible[..., n, m], flag, compute_uv=False)
tf.linalg.tridiagonal_matmul(x[..., 3, n], x[..., n, m])
tf.linalg.tridiagonal_solve(invertible[..., n, n], x[..., n, m], "matrix", False, flag,
    partial_pivoting=False)
""",
]

_WINDOWS = [
    _each("tf.nn", "max_pool1d avg_pool1d", "x[k, n, j], window, stride, padding"),
    _each("tf.nn", "max_pool2d avg_pool2d", "x[k, n, m, j], [window, window], [stride, stride], padding"),
    _each("tf.nn", "max_pool3d avg_pool3d", "x[1, n, m, k, j], [window, 2, window], stride, padding"),
    """
tf.nn.max_pool2d(x[k, n, m, j], 3, stride, [[0, 0], [0 | 2, 1], [0 | 1, 0 | 2], [0, 0]])
tf.nn.pool(x[k, n, j], [window], "MAX" | "AVG", padding="VALID", dilations=[stride])
tf.nn.conv1d(x[k, n, j], x[window, j, m], stride, padding)
tf.nn.conv2d(x[k, n, m, j], x[window, window, j, 1 | 3], [stride, stride], padding | paddings)
tf.nn.conv2d(x[k, n, m, 2 * j], x[window, window, j, 2 | 4], 1, padding, dilations=[stride, stride])
tf.nn.conv3d(x[1, n, m, k, j], x[window, 1, window, j, 2], [1, stride, 1, stride, 1], padding)
tf.nn.conv2d_transpose(x[k, n, m, j], x[window, window, 2, j], [k, 2 * n - (0 | 1), 2 * m, 2], 2, "SAME")
tf.nn.depthwise_conv2d(x[k, n, m, j], x[window, window, j, 1 | 2], [1, 1, 1, 1] | [1, 2, 2, 1],
    padding | paddings)
tf.nn.separable_conv2d(x[k, n, m, j], x[window, 2, j, 2], x[1, 1, 2 * j, 3], [1, 1, 1, 1], padding,
    dilations=[stride, 2])
tf.nn.atrous_conv2d(x[k, n, m, j], x[window, window, j, 2], stride, padding)
tf.nn.bias_add(x[k, ..., n], x[n])
tf.nn.bias_add(x[k, n, m, ...], x[n], "NCHW")
tf.nn.local_response_normalization(x[k, n, m, j], between(0, 4), 1.0 | 2.5, fraction, 0.5 | 1.0 | fraction)
tf.raw_ops.FusedBatchNormV3(x=x[k, n, m, j], scale=x[j], offset=x[j], mean=x[j], variance=positive[j],
    epsilon=fraction, exponential_avg_factor=1.0 | fraction, is_training=flag)[0 | 0 | 1 | 2]
tf.image.extract_patches(x[k, n, m, j], [1, window, window, 1], [1, stride, stride, 1], [1, stride, 1, 1],
    padding)
""",
]

_IMAGES_AND_SIGNALS = [
    _each(
        "tf.raw_ops",
        "ResizeBilinear ResizeNearestNeighbor",
        "images=x[1, n, m, j], size=[k, size], align_corners=flag",
    ),
    _each("tf.image", "rgb_to_hsv hsv_to_rgb rgb_to_yuv rgb_to_grayscale", "unit[..., 3]"),
    _each(
        "tf.image", "adjust_saturation adjust_contrast adjust_gamma", "unit[n, m, 3], fraction | 1.5 | 3.0"
    ),
    _each("tf.image", "sobel_edges total_variation per_image_standardization", "x[k, n + 1, m + 1, j]"),
    _each("tf.signal", "fft ifft fft2d ifft2d fft3d", "x[..., n, m, k]"),
    _each("tf.signal", "fftshift ifftshift", "x[..., n], None | axis"),
    _each("tf.signal", "dct idct", 'x[..., n], 1 | 2 | 3 | 4, norm=None | "ortho"'),
    """
tf.image.resize(x[k, n, m, j], [size, size], "bilinear" | "nearest")
tf.image.adjust_hue(unit[n, m, 3], fraction | -fraction)
tf.image.convert_image_dtype(unit[..., 3] | tf.cast(below(127)[..., 3], tf.uint8 | tf.int16),
    dtype, saturate=True)
tf.image.rot90(x[n, m, j], between(-1, 4) | index(4)[()])
tf.image.resize_with_crop_or_pad(x[n, m, j], size, size)
tf.image.non_max_suppression_padded(unit[n, 4], unit[n], between(1, n), fraction, fraction, True)[0 | 1]
tf.image.non_max_suppression(unit[n, 4], unit[n], between(1, n), fraction, 0.0 | fraction)
tf.signal.rfft(x[..., n], None | [size])
tf.signal.rfft2d(x[..., n, m], None | [size, size])
tf.signal.irfft(tf.signal.rfft(x[..., n], [2 * m]), [2 * m] | [2 * m + 1])
tf.signal.frame(x[..., n], window, stride, flag, 2, axis)
tf.signal.overlap_and_add(x[..., n, m], between(1, m))
""",
]

_QUANTISATION = """
tf.quantization.fake_quant_with_min_max_args(x[...], -3.0 | -fraction | fraction, 1.0 | 3.5, between(2, 9),
    flag)
tf.quantization.fake_quant_with_min_max_vars(x[...], -positive[()], positive[()], between(2, 9), flag)
tf.quantization.fake_quant_with_min_max_vars_per_channel(x[..., n], -positive[n], positive[n], between(2,
    9), flag)
tf.quantization.quantize_and_dequantize_v2(x[...], -positive[()] | 0.0, positive[()], flag, between(2, 9),
    flag, "HALF_TO_EVEN" | "HALF_UP", narrow_range=flag)
tf.quantization.quantize_and_dequantize_v2(x[..., n], -positive[n], positive[n], True, between(2, 9), flag,
    axis=-1)
tf.quantization.dequantize(tf.bitcast(extreme[...], tf.quint8 | tf.qint8), -3.0 | 0.0, 1.0 | 5.0,
    "MIN_COMBINED" | "MIN_FIRST" | "SCALED", narrow_range=flag)
"""

_CONTROL = """
tf.scan(lambda state, row: state * (1 | 2) - row, x[n, ...], None | x[...], reverse=flag)
tf.foldr(lambda state, row: tf.maximum(state, row) - row, x[n, ...])
tf.map_fn(lambda row: tf.cumsum(row) | tf.reverse(row, [0]), x[n, m, ...])
tf.switch_case(tf.cast(index(4)[()], tf.int32) - 1, [lambda: x[...], lambda: x[...]] | [lambda: x[...]])
tf.TensorArray(tf.float32, n).unstack(x[n, ...]).gather(index(n)[m])
tf.TensorArray(tf.float32, n).scatter(distinct(n)[n], x[n, ...]).stack()
tf.TensorArray(tf.float32, n).unstack(x[n, m, ...]).write(index(n)[()], x[m, ...]).concat()
"""

# The sizes of their results depend on values, which XLA handles by padding.
_SELECTIONS = """
tf.boolean_mask(x[n, ...], mask[n])
tf.boolean_mask(x[k, n, ...], mask[n], axis=1)
tf.unique(x[n], tf.int32 | tf.int64)[0 | 1]
tf.where(x[..., n] | mask[..., n])
tf.dynamic_partition(x[n, ...], index(3)[n], 3)[0 | 2]
tf.slice(x[n], [0], tf.cast(index(n)[1], tf.int32) + 1)
"""


def _templates(*texts: str) -> list[str]:
    return [line for line in "".join(texts).replace("\n    ", " ").splitlines() if line]


SELECTIONS = _templates(_SELECTIONS)
CALLS = _templates(*_ELEMENTWISE, *_REDUCTIONS, *_MOVEMENT, *_LINEAR_ALGEBRA, *_WINDOWS, *_IMAGES_AND_SIGNALS)
CALLS += _templates(_QUANTISATION, _CONTROL, _SELECTIONS)
