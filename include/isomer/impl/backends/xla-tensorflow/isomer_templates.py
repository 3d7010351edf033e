"""Fills in a template, which is a Python expression with these additions:

a | b            one of the two
n, m, k, j       sizes, each the same throughout
x[n, ...]        a new operand of that shape, where `...` is the same few sizes throughout. In place of `x`,
                 the other names in _VALUES and _INDICES restrict its values
between(0, n)    an integer, both ends included
axis, flag, ...  the words of `Filler.word`, drawn anew each time
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

_DTYPES = {
    "float32": 30,
    "float64": 8,
    "float16": 3,
    "bfloat16": 3,
    "complex64": 4,
    "int32": 8,
    "int64": 5,
    "int16": 1,
    "int8": 2,
    "uint8": 2,
    "uint32": 1,
    "uint64": 1,
    "bool": 2,
}

# For floats, and for integers. Each draws from `rng`.
_VALUES = {
    "x": ("{rng}.uniform(-4, 4, {shape})", "{rng}.integers({lowest}, 6, {shape})"),
    "tied": ("{rng}.integers(-7, 8, {shape}) / 2", None),
    "extreme": (
        "{rng}.uniform(-300, 300, {shape})",
        "{rng}.integers(-2**63, 2**63, {shape}).astype(np.{dtype})",
    ),
    "positive": ("{rng}.uniform(0.2, 5, {shape})", "{rng}.integers(1, 6, {shape})"),
    "nonzero": (
        "{rng}.choice([-2.5, -1, -0.75, 0.5, 2, 3], {shape})",
        "{rng}.choice([{lowest} or 3, 1, 2, 5], {shape})",
    ),
    "unit": ("{rng}.uniform(0.05, 0.95, {shape})", None),
    "ascending": (
        "np.sort({rng}.integers(-7, 8, {shape}) / 2)",
        "np.sort({rng}.integers({lowest}, 6, {shape}))",
    ),
    "below": ("{rng}.integers(0, {limit}, {shape}) * 1.0", "{rng}.integers(0, {limit}, {shape})"),
    "invertible": ("{rng}.uniform(-1, 1, {shape}) - 8 * np.eye(*{shape}[-2:])", None),
    "definite": ("(lambda a: a + a.mT + 8 * np.eye({shape}[-1]))({rng}.uniform(-0.5, 0.5, {shape}))", None),
}
_INDICES = {
    "index": "{rng}.integers(0, {limit}, {shape})",
    "distinct": "{rng}.permutation({limit})",
    "mask": "{rng}.random({shape}) < 0.6",
}


class Unfit(Exception):
    """The template cannot take this dtype, or this operand."""


class Value(NamedTuple):
    name: str
    dtype: str
    shape: tuple[int, ...]


def _is_choice(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr)


def _alternatives(node: Any) -> list[ast.expr]:
    return [*_alternatives(node.left), node.right] if _is_choice(node) else [node]


class Filler(ast.NodeTransformer):
    """`given`, if any, must be the first `x`. The new operands are added to `operands`, by name."""

    def __init__(self, random: Random, operands: dict[str, str], given: Value | None, ties: bool) -> None:
        self.random, self.operands, self.given, self.ties = random, operands, given, ties
        self.dtype = given.dtype if given else self.any_dtype()
        self.index_dtype = random.choice(("int32", "int32", "int64"))
        self.sizes = {name: random.randint(1, 6) for name in "nmkj"}
        self.batch = tuple(random.randint(1, 4) for _ in range(random.randint(0, 2)))
        self.rank: int | None = None  # Of the first operand.

    def fill(self, template: str) -> str:
        if self.given and (first := re.search(r"\bx\[(.*?)\]", template)):
            self.take_sizes(first[1].split(", "), self.given.shape)
        filled = self.visit(ast.parse(template, mode="eval"))
        if self.given:
            raise Unfit
        return ast.unparse(filled)

    def any_dtype(self) -> str:
        return self.random.choices(list(_DTYPES), list(_DTYPES.values()))[0]

    def word(self, name: str) -> str | None:
        random, rank = self.random, self.rank or 1
        draws: dict[str, Callable[[], object]] = {
            "axis": lambda: random.randrange(-rank, rank),
            "axes": lambda: random.choice((None, random.sample(range(rank), random.randint(0, rank)))),
            "flag": lambda: random.choice((True, False)),
            "number": lambda: random.randint(-10, 10) / 4,
            "fraction": lambda: random.randint(1, 15) / 16,
            "size": lambda: random.randint(1, 12),
            "window": lambda: random.randint(1, 4),
            "stride": lambda: random.randint(1, 3),
            "padding": lambda: random.choice(("'SAME'", "'VALID'")),
            "paddings": lambda: [[0, 0], *(random.choices(range(4), k=2) for _ in "hw"), [0, 0]],
            "alignment": lambda: repr("_".join(random.choices(("LEFT", "RIGHT"), k=2))),
            "dtype": lambda: f"tf.{self.any_dtype()}",
        }
        return str(draws[name]()) if name in draws else None

    def value_of(self, node: ast.expr) -> Any:
        return eval(ast.unparse(self.visit(node)), {})

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        return (
            self.visit(self.random.choice(_alternatives(node)))
            if _is_choice(node)
            else self.generic_visit(node)
        )

    def visit_Name(self, node: ast.Name) -> Any:
        text = str(self.sizes[node.id]) if node.id in self.sizes else self.word(node.id)
        return ast.parse(text, mode="eval").body if text else node

    def visit_Call(self, node: ast.Call) -> Any:
        if ast.unparse(node.func) != "between":
            return self.generic_visit(node)
        return ast.Constant(self.random.randint(*map(self.value_of, node.args)))

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        head = node.value
        kind = ast.unparse(head.func if isinstance(head, ast.Call) else head)
        if kind not in _VALUES and kind not in _INDICES:
            return self.generic_visit(node)
        axes = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        given = self.given if kind == "x" else None
        parts = [self.batch if size is ... else (size,) for size in map(self.value_of, axes)]
        shape = sum(parts, ())
        self.rank = len(shape) if self.rank is None else self.rank
        if not given:
            limit = self.value_of(head.args[0]) if isinstance(head, ast.Call) else None
            return ast.Name(self.new_operand(kind, list(shape), limit))
        if shape != given.shape:
            raise Unfit
        self.given = None
        return ast.Name(given.name)

    def take_sizes(self, names: list[str], shape: tuple[int, ...]) -> None:
        if "..." in names:
            start = names.index("...")
            self.batch = shape[start : start + len(shape) - len(names) + 1]
            names[start : start + 1] = ["..."] * len(self.batch)
        self.sizes |= {name: size for name, size in zip(names, shape) if name in self.sizes}

    def new_operand(self, kind: str, shape: list[int], limit: int | None) -> str:
        dtype = "bool" if kind == "mask" else self.index_dtype if kind in _INDICES else self.dtype
        lowest = 0 if dtype == "bool" or dtype.startswith("u") else -5
        if kind in _INDICES:
            values: str | None = _INDICES[kind]
        elif "int" in dtype or dtype == "bool":
            values = _VALUES[kind][1]
        else:
            values = _VALUES["tied" if kind == "x" and self.ties else kind][0]
        if not values:
            raise Unfit
        if dtype.startswith("complex") and kind in ("x", "invertible"):
            values = f"({values}) + 1j * {{rng2}}.uniform(-1, 1, {{shape}})"
        seeds = {name: f"rng({self.random.randrange(100)})" for name in ("rng", "rng2")}
        values = values.format(shape=shape, limit=limit, lowest=lowest, dtype=dtype, **seeds)
        name = f"x{len(self.operands)}"
        self.operands[name] = f"tf.cast({values}, tf.{dtype})"
        return name
