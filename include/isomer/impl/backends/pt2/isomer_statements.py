"""The everyday statements of a generated program. Any of them may be invalid, or raise while it is drawn."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from isomer_catalogue import name_of
from isomer_plan import Statement

if TYPE_CHECKING:
    from isomer_generator import Draft

_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "//": "floor_divide", "%": "remainder"}
_OTHER_OPERATORS = {"**": "pow", "&": "bitwise_and", "|": "bitwise_or", "^": "bitwise_xor"}
_COMPARISONS = {"<": "lt", ">=": "ge", "==": "eq", "!=": "ne"}
_UNARY = ("neg", "abs", "relu", "sin", "tanh", "sigmoid", "square", "sign", "floor", "clone")
_REDUCTIONS = ("sum", "sum", "mean", "amax", "amin", "argmax", "argmin", "any", "all", "var", "prod")


def _region(draft: Draft, name: str, axis: int, length: int, step: int) -> str:
    size, span = draft[name].shape[axis], (length - 1) * step + 1
    start = draft.random.choice((0, size - span, draft.random.randint(0, size - span)))
    after = size - start - span
    part = f"{start or ''}:{-after or ''}" + (f":{step}" if step > 1 else "")
    return f"{name}[{':, ' * axis}{part}]"


def _regions(draft: Draft, *names: str) -> list[str]:
    """Slices of equal length, along one axis, of values with one shape."""
    axis = draft.random.randrange(draft[names[0]].dim())
    step = draft.random.choice((1, 1, 1, 2, 3))
    most = (draft[names[0]].shape[axis] + step - 1) // step
    length = draft.random.choice((most, max(most - 1, 1), max(most // 2, 1), draft.random.randint(1, most)))
    return [_region(draft, name, axis, length, step) for name in names]


def view(draft: Draft) -> Statement:
    x = draft.value()
    rank, axis = draft[x].dim(), draft.axis(x)
    if draft.chance(0.25):
        return Statement(_regions(draft, x)[0], "slice", "view")
    calls = [
        *3 * [f"transpose({axis}, {draft.axis(x)})"],
        *2 * [f"permute({draft.random.sample(range(rank), rank)})"],
        f"select({axis}, {draft.random.choice((0, 1, -1))})",
        f"unsqueeze({axis})",
        f"view({draft.random.choice(('-1', '2, -1', '-1, 2', '-1, 3'))})",
        f"reshape(-1, {draft.size()})",
        f"chunk(2, {axis})[{draft.random.randrange(2)}]",
        f"diagonal({draft.random.choice((0, 1, -1))})",
        f"unfold({axis}, 2, {draft.random.choice((1, 2, 3))})",
        f"as_strided(({draft.random.randint(1, 4)}, 2), {tuple(draft.random.choices((1, 2, 3), k=2))})",
        f"expand(2, *{x}.shape)",
        *("squeeze()", "flatten()", "detach()", "contiguous()"),
    ]
    call = draft.random.choice(calls)
    return Statement(f"{x}.{call}", call.partition("(")[0], "view")


def bit_view(draft: Draft) -> Statement:
    x = draft.value()
    # Most patterns of bits are huge, tiny or NaN as floats.
    dtypes = ["int64", "int32", "int16", "int8", "uint8"] + (
        ["float32", "float16"] if draft.chance(0.2) else []
    )
    return Statement(f"{x}.view(torch.{draft.random.choice(dtypes)})", "view.dtype", "bit view")


def cast(draft: Draft) -> Statement:
    return Statement(f"{draft.value()}.to(torch.{draft.any_dtype()})", "to", "cast")


def _operand(draft: Draft, beside: str) -> str:
    return draft.operand() if draft.chance(0.5) else draft.like(beside)


def arithmetic(draft: Draft) -> Statement:
    x = draft.value()
    if draft.chance(0.25):
        name = draft.random.choice(_UNARY)
        return Statement(f"{x}.{name}()", name, "elementwise")
    if draft.chance(0.08):
        text = f"torch.where({x} > {draft.number()}, {_operand(draft, x)}, {_operand(draft, x)})"
        return Statement(text, "where", "elementwise")
    table = draft.random.choices((_OPERATORS, _OTHER_OPERATORS, _COMPARISONS), (8, 1, 1))[0]
    sign, name = draft.random.choice(list(table.items()))
    operands = [x, _operand(draft, x)]
    return Statement(f" {sign} ".join(operands[:: -1 if draft.chance(0.2) else 1]), name, "elementwise")


def update(draft: Draft) -> Statement:
    # A late write to an argument must wait for all that reads it, through any view.
    arguments = [name for name in draft.plan.arguments if name[0] == "x"]
    x = draft.random.choice(arguments) if arguments and draft.chance(0.35) else draft.value()
    source = _operand(draft, x)
    sign, name = draft.random.choice(list(_OPERATORS.items()))
    text, kind = draft.random.choice(
        [
            (f"{x} {sign}= {source}", f"{name}_"),
            (f"{x}.{name}_({source})", f"{name}_"),
            (f"{x}.copy_({source})", "copy_"),
            (f"{x}.fill_({draft.number()})", "fill_"),
            (f"{x}.{(unary := draft.random.choice((*_UNARY, 'zero')))}_()", f"{unary}_"),
            (f"{x}[{draft.like(x)} > 0] = {draft.number()}", "index_put_"),
        ]
    )
    return Statement(text, kind, "update")


def assignment(draft: Draft) -> Statement:
    x = draft.value()
    other = x if draft.chance(0.4) else draft.like(x)
    if draft.chance(0.25):
        size = draft[x].shape[0]
        places = draft.random.sample(range(-size, 0) if draft.chance(0.3) else range(size), (size + 1) // 2)
        index = draft.argument([len(places)], "int64", literal=places)
        target, source = f"{x}[{index}]", f"{other}[{index}.flip(0)]"
    else:
        target, source = _regions(draft, x, other)
    source = draft.random.choice((source, f"{source}.{draft.random.choice(_UNARY)}()", draft.number()))
    return Statement(
        f"{target} {draft.random.choice(('=', '=', '=', '+=', '*='))} {source}", "setitem", "update"
    )


def reduction(draft: Draft) -> Statement:
    x, name = draft.value(), draft.random.choice((*_REDUCTIONS, "cumsum", "softmax"))
    axis = draft.axis(x)
    return Statement(
        f"{x}.{name}({draft.random.choice(('', '', axis, axis, f'{axis}, keepdim=True'))})", name, "other"
    )


def joining(draft: Draft) -> Statement:
    x, name = draft.value(), draft.random.choice(("cat", "cat", "stack"))
    parts = [x, *(draft.like(x) for _ in range(draft.random.choice((0, 1, 1, 2))))]
    return Statement(f"torch.{name}([{', '.join(parts)}], {draft.axis(x)})", name, "other")


def creation(draft: Draft) -> Statement:
    # A constant is folded into its readers, which must not lose the conversion to a narrow dtype.
    narrow = ("bool", "uint8", "int8", "float16")
    x, dtype = (
        draft.value(),
        f"dtype=torch.{draft.any_dtype(narrow) if draft.chance(0.4) else draft.any_dtype()}",
    )
    fill = draft.size() if draft.chance(0.4) else draft.operand()
    call = draft.random.choice(
        [
            f"full({x}.shape, {fill}, {dtype})",
            f"full({draft.any_shape()}, {fill}, {dtype})",
            f"full_like({x}, {fill})",
            f"arange({draft.size()}, {dtype})",
            f"tensor({fill}, {dtype})",
            f"{draft.random.choice(('zeros', 'ones'))}_like({x})",
        ]
    )
    return Statement(f"torch.{call}", call.partition("(")[0], "other")


def layer(draft: Draft) -> Statement:
    x = draft.known(lambda y: y.is_floating_point() and y.dim() > 1) if draft.chance(0.8) else None
    x = x or draft.argument([2, *draft.sizes][: draft.random.randint(2, 4)], "float32")
    shape, pick = draft[x].shape, draft.random.choice
    out, axes, bias = pick(draft.sizes), len(shape) - 2, f"bias={pick((True, True, False))}"
    window = f"{pick((1, 2, 3))}, stride={pick((1, 1, 2))}, padding={pick((0, 1))}"
    source = pick(
        [
            *2 * [f"Linear({shape[-1]}, {out}, {bias})"],
            *2 * [f"Conv{axes}d({shape[1]}, {out}, {window}, {bias})"],
            f"Conv{axes}d({shape[1]}, {shape[1]}, {window}, groups={shape[1]}, {bias})",
            f"ConvTranspose{axes}d({shape[1]}, {out}, {window}, {bias})",
            *2 * [f"BatchNorm{max(axes, 1)}d({shape[1]})"],
            f"LayerNorm({shape[-1]})",
            f"GroupNorm({pick((1, shape[1]))}, {shape[1]})",
        ]
    )
    dtype = "" if name_of(draft[x].dtype) == "float32" else f".to({draft[x].dtype})"
    return Statement(f"{draft.hold(f'torch.nn.{source}{dtype}')}({x})", source.partition("(")[0], "other")


WEIGHTS: dict[Callable[[Draft], Statement], float] = {
    view: 4,
    bit_view: 1.5,
    cast: 1,
    arithmetic: 6,
    update: 3,
    assignment: 2.5,
    reduction: 3,
    joining: 1,
    creation: 1.5,
    layer: 1,
}
