"""What Inductor did to a graph: the patterns that it applied or refused, and the operators it lowered."""

from __future__ import annotations

import contextlib
import functools
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

# Inductor registers a copy of some patterns for each dtype, batch size and mode.
_COPY = re.compile(r"(_half|_mask_fp32|_bs1|_training|_inference)+$")

# Counters in torch._inductor.metrics that grow when the code generator does something of note.
_METRICS = {
    "generated_cpp_vec_kernel_count": "vectorisation",
    "cpp_outer_loop_fused_inner_counts": "outer_loop_fusion",
    "num_loop_reordering": "loop_reordering",
    "parallel_reduction_count": "parallel_reduction",
}

_fired: set[str] = set()
_counts: dict[str, int] = {}


def _name_of(entry: Any) -> str:
    if name := getattr(entry, "pattern_name", None):
        return _COPY.sub("", name)
    if handler := getattr(entry, "handler", None):
        name = getattr(handler, "__name__", type(handler).__name__)
        owner, local, _ = getattr(handler, "__qualname__", "").partition(".<locals>.")
        # Handlers that a function registers have names such as `fn`.
        return f"{owner.removeprefix('_register_')}.{name}" if local else name
    # A replacement's check holds the function that it searches for.
    search = inspect.getclosurevars(entry.extra_check).nonlocals.get("search_fn")
    return str(getattr(search, "__name__", "unnamed_pattern"))


def entries() -> Iterator[Any]:
    """Of the passes that are globals of Inductor's modules, alone or in a list or dictionary."""
    from torch._inductor.pattern_matcher import PatternMatcherPass

    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("torch._inductor.fx_passes.") else ():
            items = value.values() if type(value) is dict else value if type(value) is list else [value]
            for matcher in (item for item in items if isinstance(item, PatternMatcherPass)):
                yield from (entry for some in matcher.patterns.values() for entry in some)


def _state_of(graph: Any, match: Any) -> object:
    return len(graph.nodes), [(node.target, node.all_input_nodes, list(node.users)) for node in match.nodes]


def _watch_pattern(entry: Any, name: str) -> None:
    check, apply = entry.extra_check, entry.apply

    def noting_check(match: Any) -> Any:
        holds = check(match)
        if holds is False:  # To test a symbolic truth would add a guard.
            _fired.add(f"refused:{name}")
        return holds

    def noting_apply(match: Any, graph: Any, node: Any) -> None:
        before = _state_of(graph, match)
        apply(match, graph, node)
        # Many handlers have a guard of their own.
        _fired.add(name if _state_of(graph, match) != before else f"refused:{name}")

    entry.extra_check, entry.apply, entry.isomer_name = noting_check, noting_apply, name


def _watch_lowerings() -> None:
    from torch._inductor.graph import GraphLowering

    lower = GraphLowering.call_function

    @functools.wraps(lower)
    def noting(self: Any, target: Any, *rest: Any, **named: Any) -> Any:
        if packet := getattr(target, "overloadpacket", None):
            _fired.add(f"lowered:{packet}")
        return lower(self, target, *rest, **named)

    GraphLowering.call_function = noting


def _grown_metrics() -> Iterator[str]:
    from torch._inductor import metrics

    for counter, name in _METRICS.items():
        value = getattr(metrics, counter, 0)
        count = value if isinstance(value, int) else len(value)
        if count > _counts.get(counter, 0):
            yield name
        _counts[counter] = count


def watch() -> list[str]:
    """Starts watching, and returns the names that it can see. The first compilation registers the patterns,
    so call it once, after that."""
    names = set(_METRICS.values())
    with contextlib.suppress(ImportError, AttributeError, TypeError):  # All of this is private API.
        from torch._inductor.fx_passes import freezing_patterns

        _watch_lowerings()
        freezing_patterns.lazy_init()
        for entry in {id(entry): entry for entry in entries()}.values():
            names.add(name := _name_of(entry))
            _watch_pattern(entry, name)
    fired()
    return sorted(names)


def fired() -> set[str]:
    """Since the last call."""
    names = {*_fired, *_grown_metrics()}
    _fired.clear()
    return names


def told_when_called(compiled: Callable[..., Any] | None) -> Callable[..., Any] | None:
    """For a graph of a batch, just after it is compiled: what fired is kept until that graph runs."""
    names = fired()
    if compiled is None:
        return None

    def call(*arguments: Any) -> Any:
        _fired.update(names)
        return compiled(*arguments)

    return call
