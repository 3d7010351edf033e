"""The messages between Isomer and its worker. wire.hpp and python_compiler.hpp are the other end."""

from __future__ import annotations

import contextlib
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

MARK = b"isomer/1"
OK, UNSUPPORTED, ERROR, CRASH, HANG = range(5)

# NumPy has no bfloat16, so uint16 carries its bits. No model takes or gives a real uint16.
BFLOAT16 = np.dtype("uint16")
DTYPES = [
    np.dtype(code) for code in ("?", "u1", "i1", "i2", "i4", "i8", "f2", "u2", "f4", "f8", "u2", "u4", "u8")
]

_INTEGER = struct.Struct("<q")


class Settings(NamedTuple):
    """How a driver is to run a model."""

    target: str = "cpu"
    optimise: bool = True
    stock: bool = True
    dynamic: bool = False
    threaded: bool = False
    again: bool = False  # The model is the one that ran last.
    bfloat16: bool = False  # An input or an output has that dtype.
    disabled_passes: tuple[str, ...] = ()
    modes: tuple[str, ...] = ()
    traced: bool = False  # What `fired` says after this run will be used.
    quantised: bool = False  # The model quantises, or computes on quantised values.


Compiled = TypeVar("Compiled")


def kept_for_reruns(compiler: Callable[[Any, Settings], Compiled]) -> Callable[[Any, Settings], Compiled]:
    last: list[Compiled] = []

    def compile_unless_again(model: Any, settings: Settings) -> Compiled:
        if not settings.again:
            last.clear()
            last.append(compiler(model, settings))
        return last[0]

    return compile_unless_again


@contextlib.contextmanager
def as_refusal(gist: Callable[[Exception], str] = str) -> Iterator[None]:
    """For a step, such as an importer, whose exceptions say what the framework lacks. Also a decorator."""
    try:
        yield
    except (MemoryError, OSError):  # The machine's faults.
        raise
    except Exception as refusal:
        raise NotImplementedError(gist(refusal)) from None


class Input(NamedTuple):
    name: str
    values: Array
    layout: tuple[int, ...]  # The axes in memory order; empty for row-major.
    updated_by: int  # The output that it must equal after the run, or -1.

    def fresh(self) -> Array:
        if not self.layout:
            return self.values.copy()
        return self.values.transpose(self.layout).copy().transpose(np.argsort(self.layout))


class Job(NamedTuple):
    settings: Settings
    model: bytes
    listing: str
    data: dict[str, Array]  # The large constants of a model in Python source.
    inputs: list[Input]

    def fresh_inputs(self) -> dict[str, Array]:
        return {given.name: given.fresh() for given in self.inputs}


class Reader:
    def __init__(self, message: bytes) -> None:
        self._message = message
        self._at = 0

    def integer(self) -> int:
        value: int = _INTEGER.unpack_from(self._message, self._at)[0]
        self._at += 8
        return value

    def flag(self) -> bool:
        return self.integer() != 0

    def ints(self) -> tuple[int, ...]:
        count = self.integer()
        self._at += 8 * count
        return struct.unpack_from(f"<{count}q", self._message, self._at - 8 * count)

    def view(self) -> memoryview:
        size = self.integer()
        self._at += size
        return memoryview(self._message)[self._at - size : self._at]

    def blob(self) -> bytes:
        return bytes(self.view())

    def text(self) -> str:
        return self.blob().decode(errors="surrogateescape")

    def tensor(self) -> Array:
        dtype, shape = DTYPES[self.integer()], self.ints()
        return np.frombuffer(self.view(), dtype).reshape(shape)

    def each(self) -> range:
        return range(self.integer())

    def settings(self, target: str) -> Settings:
        optimise, stock, dynamic, threaded, again, bfloat16 = (self.flag() for _ in range(6))
        passes, modes = (tuple(self.text() for _ in self.each()) for _ in range(2))
        traced, quantised = self.flag(), self.flag()
        return Settings(
            target, optimise, stock, dynamic, threaded, again, bfloat16, passes, modes, traced, quantised
        )

    def job(self, target: str) -> Job:
        return Job(
            self.settings(target),
            self.blob(),
            self.text(),
            {self.text(): self.tensor() for _ in self.each()},
            [Input(self.text(), self.tensor(), self.ints(), self.integer()) for _ in self.each()],
        )


def blob(value: bytes) -> bytes:
    return _INTEGER.pack(len(value)) + value


def text(value: str) -> bytes:
    return blob(value.encode(errors="replace"))


def counted(items: Sequence[bytes]) -> bytes:
    return b"".join((_INTEGER.pack(len(items)), *items))


def _tensor(value: Array) -> tuple[bytes, bytes]:
    if value.dtype not in DTYPES:
        raise TypeError(f"an output has the dtype {value.dtype}, which no graph has")
    head = DTYPES.index(value.dtype), value.ndim, *value.shape, value.nbytes
    return struct.pack(f"<{len(head)}q", *head), value.tobytes()


def outcome(
    status: int, message: str = "", changed_input: bool = False, outputs: Sequence[Array] = ()
) -> bytes:
    head = _INTEGER.pack(status) + text(message) + _INTEGER.pack(changed_input) + _INTEGER.pack(len(outputs))
    return b"".join([head, *(part for output in outputs for part in _tensor(output))])


def feedback(names: Iterable[str]) -> bytes:
    """Follows an outcome."""
    return _INTEGER.pack(0) + counted([text(name) for name in names])


def header(body: bytes) -> bytes:
    return MARK + _INTEGER.pack(len(body))
