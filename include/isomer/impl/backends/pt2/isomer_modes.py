"""The ways to run Inductor: its modes, and the switches that turn one optimisation off."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import torch
from isomer_libtorch import loaded_natively
from torch.utils._pytree import tree_leaves

if TYPE_CHECKING:
    from isomer_protocol import Settings

Model = Callable[..., Any]

# For each name, the Inductor options that switch it off.
SWITCHES: dict[str, dict[str, object]] = {
    "pattern_matcher": {"pattern_matcher": False},
    "joint_graph_constant_folding": {"joint_graph_constant_folding": False},
    "reorder_for_locality": {"reorder_for_locality": False},
    "layout_optimization": {"layout_optimization": False},
    "inplace_buffers": {"inplace_buffers": False},
    "allow_buffer_reuse": {"allow_buffer_reuse": False},
    "unroll_reductions": {"unroll_reductions_threshold": 1},
    "cpp.enable_loop_tail_vec": {"cpp.enable_loop_tail_vec": False},
    "fusion": {"max_fusion_size": 1},
    "vectorisation": {"cpp.simdlen": 1},
}


def optional_fusions(disabled: tuple[str, ...]) -> dict[str, dict[str, object]]:
    """Those passes, of the ones that are off by default, that need no settings and keep the values."""
    from torch._inductor.fx_passes import group_batch_fusion, split_cat

    unfit = (
        "batch_dropout",
        "group_linear",
        "decompose_mm_pass",
        "shape_padding_multiplier",
        "pad_aten_mm_pass",
    )
    early = [*group_batch_fusion.PRE_GRAD_FUSIONS, *split_cat.PRE_GRAD_PATTERNS]
    late = [*group_batch_fusion.POST_GRAD_FUSIONS, *split_cat.POST_GRAD_PATTERNS]
    return {
        "pre_grad_fusion_options": {name: {} for name in early if name not in unfit + disabled},
        "post_grad_fusion_options": {name: {} for name in late if name not in unfit + disabled},
    }


def as_module(model: Model) -> Any:
    if isinstance(model, torch.nn.Module):
        return model
    return type("Model", (torch.nn.Module,), {"forward": lambda _, *args: model(*args)})()


def loaded(package: str, exported: Any, settings: Settings) -> Any:
    if "libtorch" in settings.modes:
        return loaded_natively(package, exported.call_spec.out_spec)
    return torch._inductor.aoti_load_package(package)


def packaged(model: Model, options: dict[str, object], settings: Settings) -> Model:
    """AOTInductor. A package is made for one kind of arguments, and checks none."""
    packages: dict[str, Model] = {}

    def call(*args: Any) -> Any:
        kind = str([(x.dtype, x.shape, x.stride()) if torch.is_tensor(x) else x for x in tree_leaves(args)])
        if kind not in packages:
            try:
                exported = torch.export.export(as_module(model), args)
            except Exception as refusal:
                raise NotImplementedError(f"torch.export: {refusal}") from None
            path = os.path.join(tempfile.mkdtemp(), "model.pt2")
            torch._inductor.aoti_compile_and_package(exported, package_path=path, inductor_configs=options)
            packages[kind] = loaded(path, exported, settings)
        return packages[kind](*args)

    return call


def through_caches(function: Model, model: Model) -> Model:
    """Dynamo forgets the model before each call, so that code can only come back from the caches."""
    from torch._functorch import config as autograd_config
    from torch._inductor import config

    def call(*args: Any, **named: Any) -> Any:
        torch._dynamo.reset_code(getattr(model, "forward", model).__code__)
        with config.patch(fx_graph_cache=True), autograd_config.patch(enable_autograd_cache=True):
            return function(*args, **named)

    return call


def in_modes(model: Model, settings: Settings, options: dict[str, object], **how: Any) -> Model:
    """`how` goes to torch.compile. Freezing happens only where autograd is off."""
    from torch._inductor import config

    if settings.disabled_passes:
        for name in settings.disabled_passes:
            options |= SWITCHES.get(name, {})
    if "optional-fusions" in settings.modes:
        options |= optional_fusions(tuple(settings.disabled_passes))
    if "max-autotune" in settings.modes:
        options["max_autotune"] = True
    if "cpp-wrapper" in settings.modes:
        options["cpp_wrapper"] = True
    function: Model = torch.compile(model, options=options, **how)
    if "aot" in settings.modes:
        function = packaged(model, options, settings)
    if "caches" in settings.modes:
        function = through_caches(function, model)
    if "freezing" in settings.modes:  # Dynamo reads it too, so it cannot be one of the options.
        function = config.patch(freezing=True)(function)
    return function
