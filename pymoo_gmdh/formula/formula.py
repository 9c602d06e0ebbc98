"""A formula: named steps of arithmetic on a table's columns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ..arrays import Floats
from . import kernels
from .expression import LOOKUP, Expression, Parameter, count_symbols, substitute

type Steps = dict[str, Expression]

OUTPUT = "y"
_CODES = {
    "+": kernels.ADD,
    "-": kernels.SUBTRACT,
    "*": kernels.MULTIPLY,
    "/": kernels.DIVIDE,
    "neg": kernels.NEGATE,
    "exp": kernels.EXP,
    "log": kernels.LOG,
    "max": kernels.MAX,
    "min": kernels.MIN,
}


def variable(column: int) -> str:
    return f"x{column}"


def column_of(name: str) -> int:
    return int(name[1:])


class Formula:
    """Each step is an expression in the inputs and the earlier steps. The last is `OUTPUT`.

    The column j is the variable `xj`, so no user's text is in a formula. Arrays of inputs have the
    shape (inputs, rows), with the columns in the order of `inputs`. Spelling out a network takes
    as long as fitting it, so `steps` may be a function, which is called when they are first needed.
    """

    def __init__(self, steps: Steps | Callable[[], Steps], inputs: Sequence[int]) -> None:
        self._steps, self.inputs = steps, tuple(inputs)
        self._tape: Tape | None = None

    @property
    def steps(self) -> Steps:
        if callable(steps := self._steps):
            self._steps = steps = steps()
        return steps

    @property
    def tape(self) -> Tape:
        self._tape = self._tape or Tape(self.steps, self.inputs)
        return self._tape

    @property
    def n_symbols(self) -> int:
        """The numbers, and the uses of inputs and steps, on the right of each equals sign."""
        return sum(map(count_symbols, self.steps.values()))

    def __call__(self, inputs: Floats, parameters: Floats | None = None) -> Floats:
        return self.values(inputs, [OUTPUT], parameters)[0]

    def values(
        self, inputs: Floats, names: Iterable[str], parameters: Floats | None = None
    ) -> Floats:
        """The values (names, rows) of these steps, with the parameters as written or with these."""
        assert len(inputs) >= len(self.inputs)  # the kernels check no index
        tape = self.tape
        slots = np.array([tape.slots[name] for name in names], np.int64)
        outputs = np.empty((len(slots), inputs.shape[1]))
        inputs = np.require(inputs, float, ["C", "W"])
        kernels.run(tape.code, tape.numbers_at(parameters), inputs, slots, outputs)
        return outputs

    def bounds(
        self, box: Floats, names: Iterable[str] = (OUTPUT,), parameters: Floats | None = None
    ) -> Floats:
        """Sure limits (2, names) on these steps in the box (2, inputs), or NaN near a pole."""
        tape = self.tape
        numbers = tape.numbers_at(parameters)
        bounds = np.empty((2, len(tape.code)))
        kernels.enclose(tape.code, numbers, np.ascontiguousarray(box), bounds)
        return bounds.take([tape.slots[name] for name in names], axis=1)

    def changed(self, change: Callable[[Any], Expression], tidy: bool = True) -> Formula:
        """The formula with each number and variable changed. See `substitute` for `tidy`."""
        steps = {name: substitute(step, change, tidy) for name, step in self.steps.items()}
        return Formula(steps, self.inputs)

    def with_values(self, values: Iterable[float], tidy: bool = True) -> Formula:
        """The formula with these numbers in place of its parameters."""
        new = self.tape.by_identity(values)
        return self.changed(lambda leaf: new.get(id(leaf), leaf), tidy)

    def __reduce__(self) -> tuple[Any, ...]:
        return Formula, (self.steps, self.inputs)


class Tape:
    """A formula as the kernels take it. `free` holds the slots of its `parameters`.

    `tables` has the places among those of each table's values.
    """

    def __init__(self, steps: Mapping[str, Expression], inputs: Sequence[int]) -> None:
        writer = _Writer(inputs)
        code, slots, numbers, free = writer.code, writer.slots, writer.numbers, writer.free
        for name, step in steps.items():
            slots[name] = writer.place(step)
        if slots[OUTPUT] != len(code) - 1:  # the kernels take the last slot for the output
            slots[OUTPUT] = writer.emit(kernels.MAX, slots[OUTPUT], slots[OUTPUT])
        self.code, self.slots = np.fromiter(chain(*code), np.int64).reshape(-1, 5), slots
        self.numbers, self.tables = np.zeros(len(code)), writer.tables
        self.numbers[list(numbers)] = list(numbers.values())
        self.free = np.array(list(free.values()), np.int64)
        self.parameters = [numbers[slot] for slot in free.values()]

    def by_identity(self, values: Iterable[Any]) -> dict[int, Any]:
        """A value for each parameter, under its `id`."""
        values = values.tolist() if isinstance(values, np.ndarray) else values
        return dict(zip(map(id, self.parameters), values, strict=True))

    def numbers_at(self, parameters: Floats | None) -> Floats:
        numbers = self.numbers.copy()
        if parameters is not None:
            numbers[self.free] = parameters
        return numbers


class _Writer:
    """A tape as it is written. Each method returns the slot of a value."""

    def __init__(self, inputs: Sequence[int]) -> None:
        self.code = [(kernels.INPUT, place, 0, 0, False) for place in range(len(inputs))]
        self.slots = {variable(j): place for place, j in enumerate(inputs)}
        self.numbers: dict[int, float] = {}
        self.free: dict[int, int] = {}  # a parameter's identity, and its slot
        self.logs: dict[int, int] = {}
        self.tables: list[slice] = []

    def emit(self, operation: int, a: int, b: int, c: int = 0) -> int:
        code = self.code
        code.append((operation, a, b, c, code[a][4] or code[b][4]))
        return len(code) - 1

    def place(self, node: Any) -> int:
        if type(node) is str:
            return self.slots[node]
        if isinstance(node, float):
            return self._number(node)
        operation, operands = node
        a = self.place(operands[0])
        if operation == LOOKUP:
            return self._lookup(a, operands[1:])
        b = self.place(operands[1]) if len(operands) > 1 else a
        if operation == "**":
            return self._power(a, b)
        if operation == "if_known":
            return self.emit(kernels.IF_KNOWN, a, b, self.place(operands[2]))
        if operation == "clip":
            return self.emit(kernels.MIN, self.emit(kernels.MAX, a, b), self.place(operands[2]))
        return self.emit(_CODES[operation], a, b)

    def _number(self, number: float) -> int:
        if id(number) in self.free:
            return self.free[id(number)]
        self.numbers[slot := len(self.code)] = number
        if is_free := type(number) is Parameter:
            self.free[id(number)] = slot
        self.code.append((kernels.NUMBER, 0, 0, 0, is_free))
        return slot

    def _lookup(self, level: int, values: Sequence[float]) -> int:
        before = len(self.free)
        first, *others = map(self.place, values)
        if is_free := len(self.free) > before:
            self.tables.append(slice(before, len(self.free)))
        self.code.append((kernels.LOOKUP, level, first, len(others), is_free))
        return len(self.code) - 1

    def _power(self, base: int, exponent: int) -> int:
        is_plain = not self.code[exponent][4] and self.numbers[exponent] in (2, 3)
        if not is_plain and base not in self.logs:
            self.logs[base] = len(self.code)
            self.code.append((kernels.LOG, base, base, 0, False))  # a power has its own derivative
        return self.emit(kernels.POWER, base, exponent, self.logs.get(base, 0))
