"""Statements that treat several tensors alike, as optimisers and recommendation models do."""

from __future__ import annotations

from typing import TYPE_CHECKING

from isomer_catalogue import name_of
from isomer_plan import Statement

if TYPE_CHECKING:
    from isomer_generator import Draft

_UNARY = ("neg", "abs", "sign", "sqrt", "reciprocal", "rsqrt", "zero")
_BINARY = ("add", "sub", "mul", "div", "pow", "maximum", "minimum", "clamp_min", "clamp_max", "copy")
_TERNARY = ("addcmul", "addcdiv", "lerp")


def _cut(draft: Draft, x: str, axis: int) -> str:
    size, pick = draft[x].shape[axis], draft.random.choice
    ends = sorted(draft.random.sample(range(1, size), min(size - 1, pick((0, 1, 2, 3, 5)))))
    sections = [end - start for start, end in zip([0, *ends], [*ends, size])]
    how = pick((sections, sections, 1, 1, 2, 3))
    return pick(
        [
            f"torch.split({x}, {how}, {axis})",
            f"{x}.split({how}, dim={axis})",
            pick((f"torch.unbind({x}, dim={axis})", f"{x}.unbind({axis})")),
            pick((f"{x}.chunk(5, {axis})", f"[{x}.select({axis}, i) for i in range({size})]")),
        ]
    )


def _branch(draft: Draft, x: str) -> str:
    """What is done to each part, `p`."""
    pick, axis, width = draft.random.choice, draft.axis(x), draft[x].shape[-1]

    def weights(*shape: int) -> str:
        return draft.argument(shape, name_of(draft[x].dtype))

    def maybe(text: str) -> str:
        return f", {text}" if draft.chance(0.5) else ""

    kind = draft.random.randrange(6)
    if kind == 0:
        return pick(
            (f"p.squeeze({axis})", f"torch.squeeze(p, dim={axis})", f"p.unsqueeze({axis})", "p.flatten()")
        )
    if kind == 1:
        shape = pick(("-1, 1", "1, -1", f"{width}, -1", f"-1, {width}", f"{draft[x].shape[0]}, -1"))
        return pick((f"torch.reshape(p, ({shape}))", f"p.reshape({shape})"))
    if kind == 2:
        return pick(
            [
                *(f"torch.{name}(p)" for name in ("tanh", "sigmoid", "detach")),
                f"F.relu(p{maybe('inplace=True')})",
                f"torch.clamp(p, {draft.number()}{maybe(draft.number())})",
                f"torch.nan_to_num(p{maybe(draft.number())})",
            ]
        )
    if kind == 3:
        name = pick(("add", "sub", "mul", "div"))
        option = {"mul": "", "div": maybe("rounding_mode='floor'")}.get(name, maybe("alpha=2"))
        return f"torch.{name}(p, {pick(('p.abs() + 1', 'p.flip(0)', 'p.double()', draft.number()))}{option})"
    if kind == 4:
        affine = pick(("", f", {weights(width)}", f", {weights(width)}, {weights(width)}"))
        return f"F.layer_norm(p, ({width},){affine}{maybe('eps=0.1')})"
    out = pick(draft.sizes)
    return f"F.linear({pick(('p', x))}, {weights(out, width)}{pick(('', ' * p.sum()'))}{maybe(weights(out))})"


def branches(draft: Draft) -> Statement:
    x = draft.known(lambda y: y.dim() > 1) if draft.chance(0.3) else None
    sizes = [draft.random.choice((1, 2, 5, 5, 6, 8)) for _ in range(draft.random.choice((1, 2, 2, 3, 3)))]
    x, pick = x or draft.argument(sizes, "float32" if draft.chance(0.7) else draft.dtype), draft.random.choice
    axis = draft.axis(x)
    parts = _cut(draft, x, axis) + pick(("", "", "", "[1:]", "[:-1]", "[::-1]", "[::2]"))
    if draft.chance(0.15):
        parts = f"[q for p in {parts} for q in torch.split(p, {pick((1, 2))}, {pick((axis, draft.axis(x)))})]"
    if draft.chance(0.55):
        parts = f"[{_branch(draft, x)} for p in {parts}]"
    if draft.chance(0.3):
        other = pick(("ps[0]", "ps[-1] * 2", "ps[0].sin()"))
        parts = f"(lambda ps: [{pick((f'*ps, {other}', f'{other}, *ps', f'*ps[1:], {other}'))}])({parts})"
    name = pick(("cat", "stack"))
    return Statement(
        f"torch.{name}({parts}, {pick(('', 'dim='))}{pick((axis, draft.axis(x)))})", "branches", "other"
    )


def foreach(draft: Draft) -> Statement:
    pick = draft.random.choice
    names = list(dict.fromkeys(draft.value() for _ in range(pick((1, 2, 3)))))

    def others() -> str:
        parts = (pick((draft.like(x), draft.like(x), f"{x}.flip(0)", f"{pick(names)} * 2")) for x in names)
        return f"[{', '.join(parts)}]"

    name, rest = pick((*_UNARY, *2 * _BINARY, *2 * _TERNARY)), []
    if name in _TERNARY:
        rest = [others(), draft.number() if name == "lerp" else others()]
        rest += [draft.number()] if name != "lerp" and draft.chance(0.6) else []
    elif name in _BINARY:
        numbers = f"[{', '.join(draft.number() for _ in names)}]"
        rest = [pick((others(), draft.operand(), numbers, draft.argument([], draft.any_dtype())))]
        rest += [f"alpha={draft.number()}"] if draft.chance(0.3) else []
    arguments, kind = ", ".join([f"[{', '.join(names)}]", *rest]), f"_foreach_{name}"
    if draft.chance(0.6):
        return Statement(f"torch.{kind}_({arguments})", f"{kind}_", "update")
    return Statement(f"torch.{kind}({arguments})[{pick((0, -1))}]", kind, "other")
