"""Draws programs as people write them. A statement is drawn freely, and kept if eager PyTorch takes it."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import isomer_statements
import isomer_values
import torch
from isomer_branches import branches, foreach
from isomer_catalogue import name_of
from isomer_plan import Plan, Statement, names_in
from isomer_rehearsal import looks_doubtful
from isomer_samples import from_sample
from isomer_validity import Trace, Undefined, trace
from torch import Tensor

# Around the widths of vectors, and past the size up to which reductions are unrolled.
_SIZES = (1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 12, 16, 17, 24, 33, 40)
_ATTEMPTS = 60
_REHEARSALS = 16
_ANY_STATEMENT = {from_sample: 8, foreach: 1, **isomer_statements.WEIGHTS}


class Draft:
    """A program being written, with what a statement may draw from it."""

    def __init__(self, random: Random, is_short: bool = False) -> None:
        self.random = random
        self.is_short = is_short
        self.takes_numbers = self.chance(0.03 if is_short else 0.3)
        calls = 1 if is_short else random.choices((1, 2, 3, 4), (1, 2, 4, 3))[0]
        # Dynamo compiles for a number, and then for any: only a third call can meet a stale one.
        self.plan = Plan(4 if self.takes_numbers else calls, autocast=self.chance(0.02))
        self.trace = Trace([{} for _ in range(self.plan.calls)], set())
        self.dtype = "float32" if self.takes_numbers and self.chance(0.5) else self.any_dtype()
        self.may_be_empty = is_short and self.chance(0.04)
        self.sizes = [random.choice(_SIZES) for _ in range(3)]
        # Each compilation costs as much as a new program, so few programs change their sizes or numbers.
        self.growing = random.choice(self.sizes) if self.chance(0.15) else 0
        self._new: dict[str, Tensor] = {}  # Arguments that the statement being drawn has added.

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def any_dtype(self, among: Sequence[str] = tuple(isomer_values.DTYPES)) -> str:
        # PyTorch's own tests try each operator in the common dtypes.
        weights = [isomer_values.DTYPES[name] ** (0.4 if self.is_short else 1) for name in among]
        return self.random.choices(among, weights)[0]

    def __getitem__(self, name: str) -> Tensor:
        return (self.trace.values[0] | self._new)[name]

    def any_shape(self) -> list[int]:
        rank = self.random.choices(range(5), (1, 8, 12, 6, 4))[0]
        if rank == 1 and self.chance(0.4):
            return [self.random.randrange(40, 300)]
        return [self.random.choice(self.sizes if i < 2 else _SIZES[:8]) for i in range(rank)][::-1]

    def argument(
        self, shape: Sequence[int], dtype: str, style: str | None = None, literal: list[Any] | None = None
    ) -> str:
        name, layout, sources = f"x{len(self.plan.arguments)}", isomer_values.layout(self.random, shape), []
        for call in range(self.plan.calls):
            if literal is None:
                sizes = [size + 3 * call if size == self.growing else size for size in shape]
                sources.append(
                    [isomer_values.tensor(self.random, sizes, dtype, style), layout.format(shape=sizes)]
                )
            else:
                sources.append([isomer_values.literal(literal, shape, dtype), ""])
        self.plan.arguments[name] = sources
        self._new[name] = torch.empty(list(shape), dtype=getattr(torch, dtype), device="meta")
        return name

    def known(self, fits: Callable[[Tensor], Any] = lambda _: True) -> str | None:
        """Late values are likelier, so that chains form."""
        names = [name for name, x in self.trace.values[0].items() if not x.is_complex() and fits(x)]
        if not names:
            return None
        return names[-1] if self.chance(0.45) else self.random.choice(names)

    def value(self) -> str:
        name = self.known() if self.chance(0.9) else None
        return name or self.argument(self.any_shape(), self.dtype)

    def like(self, name: str, same_dtype: float = 0.8) -> str:
        """A value that broadcasts to that one."""
        x = self[name]
        dtype = name_of(x.dtype) if self.chance(same_dtype) else self.any_dtype()
        if self.chance(0.5) and (other := self.known(lambda y: y.shape == x.shape)):
            return other
        shape = list(x.shape)
        if self.chance(0.3):
            shape = [1 if self.chance(0.3) else size for size in shape[self.random.randint(0, len(shape)) :]]
        return self.argument(shape, dtype)

    def number(self, like: float | None = None) -> str:
        """A literal, a size, or an argument that changes from call to call. It has the type of `like`."""
        choices = [x for x in isomer_values.NUMBERS if like is None or type(x) is type(like)]
        first = self.random.choice(choices)
        if self.takes_numbers and self.chance(0.6) and not isinstance(first, bool):
            is_float = isinstance(first, float)
            for name, sources in self.plan.arguments.items():
                if name[0] == "n" and (like is None or ("." in sources[0][0]) == is_float):
                    return name
            pool = (0.25, 0.5, 1.5, 2.0, 3.0, 0.1) if is_float else (2, 3, 4, 5, 7)
            name = f"n{len(self.plan.arguments)}"
            self.plan.arguments[name] = [[repr(x), ""] for x in self.random.sample(pool, self.plan.calls)]
            return name
        if like is None and self.chance(0.1):
            return self.size()
        return f"({first})" if first < 0 else repr(first)

    def operand(self) -> str:
        """A number that no size or count of steps depends on, so that it may be large."""
        return f"({self.random.choice(isomer_values.LARGE_NUMBERS)})" if self.chance(0.15) else self.number()

    def size(self) -> str:
        name = self.known(Tensor.dim)
        return f"{name}.shape[{self.axis(name)}]" if name else "3"

    def axis(self, name: str) -> int:
        rank = max(self[name].dim(), 1)
        return self.random.randrange(-rank, rank)

    def hold(self, source: str) -> str:
        name = f"self.m{len(self.plan.held)}"
        self.plan.held[name] = source
        return name

    def extend(self, draw: Callable[[Draft], Statement]) -> None:
        before = copy.deepcopy(self.plan)
        try:
            statement = draw(self)
            target = "" if statement.role == "update" else f"v{len(self.plan.statements)}"
            self.plan.statements.append(statement._replace(target=target))
            self.trace = self._accepted(trace(self.plan))
        except Exception:
            self.plan = before
        self._new.clear()

    def _accepted(self, traced: Trace) -> Trace:
        for earlier, values in zip(self.trace.values, traced.values):
            if any(values[name].shape != x.shape for name, x in earlier.items()):
                raise Undefined("an earlier value has changed its shape")
            if any(2 * x.isfinite().sum() < x.numel() for x in values.values()):
                raise Undefined("little is left to compare")
            if not self.may_be_empty and any(x.numel() == 0 for x in values.values()):
                raise Undefined("a value is empty")
        return traced

    def add(self, count: int, weights: dict[Callable[[Draft], Statement], float]) -> None:
        length = len(self.plan.statements) + count
        for _ in range(_ATTEMPTS):
            if len(self.plan.statements) < length:
                self.extend(self.random.choices(list(weights), list(weights.values()))[0])

    def finished(self) -> Plan:
        statements = self.plan.statements
        read = {name for statement in statements for name in names_in(statement.text)}
        changed = {names_in(statement.text)[0] for statement in statements if not statement.target}
        made = (statement.target for statement in statements if statement.target)
        outputs = [name for name in made if name not in read - changed or self.chance(0.1)]
        return self.plan.but(outputs=outputs)


def long_program(random: Random) -> Plan:
    draft = Draft(random)
    # A program that leaves some kinds of statement out has more of the others.
    weights = {kind: weight * random.choice((0.05, 1, 2)) for kind, weight in _ANY_STATEMENT.items()}
    draft.add(random.randint(3, 8), weights)
    return draft.finished()


def _among_neighbours(random: Random) -> Plan:
    draft = Draft(random, is_short=True)
    draft.add(draft.chance(0.35), isomer_statements.WEIGHTS)
    draft.add(1, {from_sample: 12, foreach: 1, isomer_statements.update: 2, isomer_statements.assignment: 1})
    draft.add(draft.chance(0.5), _ANY_STATEMENT)
    return draft.finished()


def _branches_alone(random: Random) -> Plan:
    draft = Draft(random, is_short=True)
    draft.add(1, {branches: 1})
    return draft.finished()


def _doubtful_sample(random: Random) -> Plan:
    for _ in range(_REHEARSALS):
        draft = Draft(random, is_short=True)
        draft.add(1, {from_sample: 1})
        if looks_doubtful(draft.plan, draft.trace.values[0]):
            break
    return draft.finished()


def draw_program(seed: int) -> Plan:
    """Most are short, since those are quicker to compile and to reduce."""
    random = Random(seed)
    (kind,) = random.choices(
        (long_program, _among_neighbours, _doubtful_sample, _branches_alone), (1, 10, 6, 3)
    )
    return kind(random)
