"""Takes from a driver's own source what repro.py needs, so that both run a model with the same text."""

from __future__ import annotations

import ast
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from types import ModuleType
from typing import Any

from isomer_protocol import Settings
from isomer_straight import straightened

_RUN = """\
from types import SimpleNamespace

def run(model, inputs, optimise):
    return {entry}(model, inputs, SimpleNamespace(optimise=optimise{settings}))"""


class Script:
    """A driver's `script`: `entry(model, inputs, settings)` with the definitions and imports that it needs.

    Decorators serve the worker alone, and are left out. So are type hints, and each `if` without an `else`
    that these settings rule out. What the driver imports from an `inlined` module is copied from there;
    each comes before those that import it. If `baseline_may_throw`, the script of an error leaves that
    run out.
    """

    def __init__(
        self, entry: Callable[..., Any], *inlined: ModuleType, baseline_may_throw: bool = False
    ) -> None:
        self.baseline_may_throw = baseline_may_throw
        self.entry = entry.__name__
        self.modules = *inlined, sys.modules[entry.__module__]

    def _definitions(self, settings: Settings) -> str:
        return _Excerpt("\n".join(map(inspect.getsource, self.modules)), settings).of(self.entry)

    def __call__(self, settings: Settings, _bfloat16: bool) -> str:
        text = self._definitions(settings)
        read = _settings_read(ast.parse(text)) - {"optimise"}
        given = "".join(f", {name}={getattr(settings, name)!r}" for name in sorted(read))
        return f"{text}\n\n{_RUN.format(entry=self.entry, settings=given)}"

    def straight(
        self, result: str, arguments: str, settings: Settings, known: Mapping[str, object]
    ) -> tuple[str, str]:
        """Definitions, and lines that give `result` its value with these settings alone."""
        facts = {f"settings.{name}": value for name, value in settings._asdict().items()}
        return straightened(
            self._definitions(settings), f"{result} = {self.entry}({arguments})", {**facts, **known}
        )


def _names(tree: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and type(node.ctx) is context}


def _settings_read(tree: ast.AST) -> set[str]:
    attributes = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute))
    return {node.attr for node in attributes if ast.unparse(node.value) == "settings"}


def _needs(text: str) -> set[str]:
    tree = ast.parse(text)
    parameters = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    return _names(tree, ast.Load) - _names(tree, ast.Store) - parameters


class _Excerpt:
    def __init__(self, source: str, settings: Settings) -> None:
        self.lines = ["", *source.splitlines()]  # By their numbers.
        self.settings = settings
        self.definitions: dict[str, str] = {}
        for node in ast.parse(source).body:
            for name, text in self._defined_by(node):
                self.definitions.setdefault(name, text)

    def of(self, entry: str) -> str:
        needed = {entry}
        while more := {name for each in needed for name in _needs(self.definitions.get(each, ""))} - needed:
            needed |= more
        return "\n\n".join(text for name, text in self.definitions.items() if name in needed)

    def _defined_by(self, node: ast.stmt) -> Iterator[tuple[str, str]]:
        if isinstance(node, ast.FunctionDef):
            yield node.name, self._function(node)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in list(node.names):
                node.names = [alias]
                yield alias.asname or alias.name.partition(".")[0], ast.unparse(node)
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            for name in _names(node, ast.Store):
                yield name, "\n".join(self.lines[number] for number in self._span(node))

    def _function(self, function: ast.FunctionDef) -> str:
        assert function.returns, "the hint marks the end of the signature"
        body = range(self._span(function.returns).stop, self._span(function).stop)
        dead = {number for node in ast.walk(function) if self._is_dead(node) for number in self._span(node)}
        parameters = [parameter.arg for parameter in function.args.args]
        parameters += [f"**{function.args.kwarg.arg}"] if function.args.kwarg else []
        head = f"def {function.name}({', '.join(parameters)}):"
        return "\n".join([head, *(self.lines[number] for number in body if number not in dead)])

    def _is_dead(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.If) or node.orelse or _names(node.test, ast.Load) != {"settings"}:
            return False
        either_way = ({"settings": self.settings._replace(optimise=optimise)} for optimise in (False, True))
        return not any(eval(ast.unparse(node.test), scope) for scope in either_way)

    @staticmethod
    def _span(node: Any) -> range:
        return range(node.lineno, node.end_lineno + 1)
