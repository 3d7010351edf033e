"""Shortcuts through Inductor, for many models at once. They use private API, and no finding rests on them."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import itertools
import operator
import re
import types
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from unittest import mock

import torch
from isomer_modes import Model
from isomer_protocol import Settings

# Optimising takes half of g++'s time. It matters only to a kernel whose behaviour C++ leaves undefined.
_OPTIMISATIONS = itertools.cycle(["O0", "O0", "O0", "O3"])
_QUICK_MODES = {"freezing", "auto-dynamic", "graph-passes", "optional-fusions"}


def can_wait(settings: Settings) -> bool:
    """Whether a model's kernels can be built later. The other modes build or run them while compiling."""
    return settings.target == "cpu" and set(settings.modes) <= _QUICK_MODES


class NotBuilt(Exception):
    pass


class Kernel:
    """Stands in for one of Inductor's C++ kernels, until all those of a batch are built as one file."""

    def __init__(self, argument_types: Sequence[str], source: str) -> None:
        self.argument_types = argument_types
        self.source = source
        self.entry: Callable[[int], None] | None = None

    def __call__(self, *arguments: Any) -> None:
        if self.entry is None:
            raise NotBuilt
        words = [value.data_ptr() if isinstance(value, torch.Tensor) else value for value in arguments]
        block = (ctypes.c_int64 * len(words))(*words)
        self.entry(ctypes.addressof(block))


def _one_file(kernels: dict[int, Kernel]) -> str:
    include = re.compile(r"^\s*#include .*$", re.MULTILINE)
    lines = list(
        dict.fromkeys(line for kernel in kernels.values() for line in include.findall(kernel.source))
    )
    cases = []
    for number, kernel in kernels.items():
        body = include.sub("", kernel.source).replace('extern "C"', "__attribute__((noinline))")
        lines.append(f'#line 1 "isomer_kernel_{number}"\nnamespace k{number} {{{body}}}')
        arguments = ", ".join(f"({kind})word[{i}]" for i, kind in enumerate(kernel.argument_types))
        cases.append(f"case {number}: return k{number}::kernel({arguments});")
    lines.append('#line 1 "isomer_batch"\nextern "C" void kernel(int64_t number, uintptr_t block) {')
    return "\n".join([*lines, "auto* word = (const int64_t*)block;", "switch (number) {", *cases, "}}\n"])


def build_together(all_kernels: Sequence[Kernel]) -> None:
    """Leaves out the kernels that the C++ compiler rejects. Their models then take the stock path."""
    from torch._inductor import config
    from torch._inductor.codecache import CppPythonBindingsCodeCache

    kernels, optimisation = dict(enumerate(all_kernels)), next(_OPTIMISATIONS)
    while kernels:
        try:
            # With `kernel_code`, even an empty one, the rest is built as a wrapper is.
            with config.patch({"aot_inductor.compile_wrapper_opt_level": optimisation}):
                entry = CppPythonBindingsCodeCache.load_pybinding(
                    ["int64_t", "uintptr_t"], _one_file(kernels), kernel_code=""
                )
        except Exception as error:
            rejected = {int(number) for number in re.findall(r"isomer_kernel_(\d+):", str(error))}
            if rejected.isdisjoint(kernels):
                return
            kernels = {number: kernel for number, kernel in kernels.items() if number not in rejected}
        else:
            for number, kernel in kernels.items():
                kernel.entry = functools.partial(entry, number)
            return


def forget() -> None:
    """Empties those of Inductor's caches through which a shortcut could reach the stock path."""
    from torch._inductor import sizevars
    from torch._inductor.codecache import PyCodeCache

    PyCodeCache.cache_clear()
    for function in vars(sizevars).values():
        if hasattr(function, "cache_clear") and function.__module__ == sizevars.__name__:
            function.cache_clear()


@contextlib.contextmanager
def _less_python() -> Iterator[None]:
    import sympy
    from torch._dynamo import guards
    from torch._inductor.dtype_propagation import DtypePropagationOpsHandler

    # A singleton, which fills itself in anew each time that it is asked for.
    DtypePropagationOpsHandler()
    filled_once = mock.patch.object(DtypePropagationOpsHandler, "__init__", lambda _: None)
    # Inductor simplifies strides only to see whether they are 0 or 1.
    quick_strides = mock.patch.object(sympy, "simplify", sympy.expand)
    # Dynamo flushes the processor's caches, to time its guards for a log.
    untimed = mock.patch.object(guards, "profile_guard_manager", lambda *_: 0.0, create=True)
    with filled_once, quick_strides, untimed:
        yield


_kernels: dict[str, Kernel] = {}  # By their source, for as long as the worker lives.


@contextlib.contextmanager
def batch() -> Iterator[None]:
    """A model that is compiled inside raises NotBuilt at its first kernel, and runs afterwards."""
    from torch._functorch import config as autograd_config
    from torch._inductor.async_compile import AsyncCompile

    def defer(_: object, argument_types: Sequence[str], source: str) -> Kernel:
        return _kernels.setdefault(source, Kernel(argument_types, source))

    torch.compiler.reset()
    known = len(_kernels)
    at_once = "force_non_lazy_backward_lowering"  # Or each backward pass is built alone, on its first call.
    backward_too = autograd_config.patch({at_once: True} if hasattr(autograd_config, at_once) else {})
    with mock.patch.object(AsyncCompile, "cpp_pybinding", defer), backward_too, _less_python():
        yield
    build_together(list(_kernels.values())[known:])
    forget()


def _after_graph_passes(module: Any, inputs: Sequence[Any], **_: Any) -> Any:
    """Stands in for lowering: eager runs the rewritten graph."""
    from torch._functorch.aot_autograd import make_boxed_func
    from torch._inductor import compile_fx as inductor

    inductor.view_to_reshape(module)
    with torch.no_grad(), inductor.V.set_fake_mode(inductor.fake_tensor_prop(module, inputs)):
        inductor._recursive_post_grad_passes(module, is_inference=True)
    return make_boxed_func(module.forward)


def without_dynamo(model: Model, graph_passes_only: bool = False) -> Model:
    """For a function of tensors with fixed shapes. It is compiled on the first call."""
    from torch._inductor.compile_fx import compile_fx, compile_fx_inner

    constants = {name: x for name, x in model.__globals__.items() if isinstance(x, torch.Tensor)}
    compiled: list[Model] = []

    def with_constants(*tensors: Any) -> Any:
        scope = model.__globals__ | dict(zip(constants, tensors))
        return types.FunctionType(model.__code__, scope)(*tensors[len(constants) :])

    def call(*inputs: Any) -> Any:
        tensors = [*constants.values(), *inputs]
        if not compiled:
            graph = torch.fx.Graph()
            arguments = tuple(graph.placeholder(f"x{i}") for i in range(len(tensors)))
            results = graph.call_function(with_constants, arguments)
            count = len(model(*(x.clone() for x in inputs)))
            graph.output([graph.call_function(operator.getitem, (results, i)) for i in range(count)])
            last_step = _after_graph_passes if graph_passes_only else compile_fx_inner
            compiled.append(compile_fx(torch.fx.GraphModule({}, graph), tensors, last_step))
        return compiled[0](*tensors)

    return call
