"""Kernels that run a formula over rows, differentiate it and bound it.

`code` (slots, 5) has a row for each value, in running order: its operation, the slots a, b and c of
its operands, and whether it depends on a parameter. An INPUT's a is its row of `inputs`, and a
POWER's c holds the logarithm of its base. A LOOKUP's a is a level's code: the slot b has the value
for an unseen level, and the c slots after it have the others. `numbers` (slots) gives each NUMBER
its value.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import fused_kernel, inlined, kernel
from .elementary import exp_row, log_row

NUMBER, INPUT, ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER, NEGATE, EXP, LOG, MAX, MIN = range(12)
LOOKUP = 12
IF_KNOWN = 13  # b, or c where a is NaN. No fitted formula has it, so it is only run forward
BLOCK_VALUES = 8192  # of all slots together, so that a block of rows stays in cache
MOST_MULTIPLIED = 2.0**31  # whole exponents up to this are multiplied out, so any base will do


@kernel
def new_block(code: Ints, numbers: Floats, n_rows: int) -> Floats:
    """Values (slots, width) with the numbers filled in. The width shares the rows out evenly."""
    n_blocks = max(-(-n_rows // max(BLOCK_VALUES // len(numbers), 128)), 1)
    values = np.empty((len(numbers), max(-(-n_rows // (16 * n_blocks)), 1) * 16))
    for k in range(len(numbers)):
        for i in range(values.shape[1] if code[k, 0] == NUMBER else 0):
            values[k, i] = numbers[k]
    return values


@inlined
def _is_whole(exponent: float) -> bool:
    return exponent == np.rint(exponent) and abs(exponent) <= MOST_MULTIPLIED


@inlined
def _entry(level: float, first: int, count: int) -> int:
    return first + 1 + int(level) if 0 <= level < count else first


@kernel
def _whole_power(values: Floats, base: int, exponent: float, out: int) -> None:
    """By squaring and multiplying, from the exponent's highest bit down."""
    width, size, bit = values.shape[1], int(abs(exponent)), 1
    while 2 * bit <= size:
        bit *= 2
    for i in range(width):
        values[out, i] = values[base, i] if size else 1.0
    while bit > 1:
        bit //= 2
        for i in range(width):
            values[out, i] *= values[out, i] * (values[base, i] if size & bit else 1.0)
    if exponent < 0:
        for i in range(width):
            values[out, i] = 1.0 / values[out, i]


@kernel
def forward(code: Ints, inputs: Floats, start: int, values: Floats) -> None:
    """Fill in the values for the rows from `start`. Rows past the end repeat the last.

    Sums and products are neither reordered nor fused, so exports give the same bits for them.
    """
    width = values.shape[1]
    count = min(width, inputs.shape[1] - start)
    for slot in range(len(code)):
        k, operation = np.uintp(slot), code[slot, 0]
        a, b, c = np.uintp(code[k, 1]), np.uintp(code[k, 2]), np.uintp(code[k, 3])
        if operation == INPUT:
            for i in range(count):
                values[k, i] = inputs[a, np.uintp(start + i)]
            for i in range(count, width):
                values[k, i] = inputs[a, start + count - 1]
        elif operation == ADD:
            for i in range(width):
                values[k, i] = values[a, i] + values[b, i]
        elif operation == SUBTRACT:
            for i in range(width):
                values[k, i] = values[a, i] - values[b, i]
        elif operation == MULTIPLY:
            for i in range(width):
                values[k, i] = values[a, i] * values[b, i]
        elif operation == DIVIDE:
            for i in range(width):
                values[k, i] = values[a, i] / values[b, i]
        elif operation == NEGATE:
            for i in range(width):
                values[k, i] = -values[a, i]
        elif operation == POWER and _is_whole(values[b, 0]):
            _whole_power(values, a, values[b, 0], k)
        elif operation == POWER:
            exp_row(values, c, k, values[b, 0])
        elif operation == EXP:
            exp_row(values, a, k, 1.0)
        elif operation == LOG:
            log_row(values, a, k)
        elif operation == MAX:
            for i in range(width):
                u, v = values[a, i], values[b, i]
                values[k, i] = v if v > u or v != v else u
        elif operation == MIN:
            for i in range(width):
                u, v = values[a, i], values[b, i]
                values[k, i] = v if v < u or v != v else u
        elif operation == IF_KNOWN:
            for i in range(width):
                values[k, i] = values[b, i] if values[a, i] == values[a, i] else values[c, i]
        elif operation == LOOKUP:
            for i in range(width):
                values[k, i] = values[_entry(values[a, i], code[k, 2], code[k, 3]), 0]


@fused_kernel
def backward(code: Ints, values: Floats, slopes: Floats) -> None:
    """Given the last slot's row of `slopes` (slots, width), fill in the others' derivatives."""
    width = values.shape[1]
    for slot in range(len(code) - 1):
        if code[slot, 4]:
            for i in range(width):
                slopes[slot, i] = 0.0
    for slot in range(len(code) - 1, -1, -1):
        k, operation = np.uintp(slot), code[slot, 0]
        if operation == NUMBER or not code[k, 4]:
            continue
        if operation == LOOKUP:
            for i in range(width):
                slopes[_entry(values[code[k, 1], i], code[k, 2], code[k, 3]), i] += slopes[k, i]
            continue
        for side in range(1 if operation in (NEGATE, EXP, LOG) else 2):
            u, other = np.uintp(code[k, 1 + side]), np.uintp(code[k, 2 - side])
            if not code[u, 4]:
                continue
            if operation in (ADD, SUBTRACT, NEGATE):
                sign = -1.0 if operation == NEGATE or (operation == SUBTRACT and side) else 1.0
                for i in range(width):
                    slopes[u, i] += sign * slopes[k, i]
            elif operation in (MULTIPLY, EXP):
                factor = other if operation == MULTIPLY else k
                for i in range(width):
                    slopes[u, i] += slopes[k, i] * values[factor, i]
            elif operation == LOG or (operation == DIVIDE and not side):
                factor = u if operation == LOG else other
                for i in range(width):
                    slopes[u, i] += slopes[k, i] / values[factor, i]
            elif operation == DIVIDE or (operation == POWER and not side):
                exponent = -1.0 if operation == DIVIDE else values[other, 0]
                at_zero = 1.0 if exponent == 1.0 else 0.0
                for i in range(width):
                    ratio = values[k, i] / values[u, i]
                    slopes[u, i] += slopes[k, i] * (exponent * ratio if values[u, i] else at_zero)
            elif operation == POWER:
                factor = np.uintp(code[k, 3])
                for i in range(width):
                    change = values[k, i] * values[factor, i]
                    slopes[u, i] += slopes[k, i] * (change if values[k, i] else 0.0)
            else:
                first = np.uintp(code[k, 1])
                for i in range(width):
                    is_first = values[k, i] == values[first, i]
                    slopes[u, i] += slopes[k, i] if is_first != (side == 1) else 0.0


@kernel
def run(code: Ints, numbers: Floats, inputs: Floats, slots: Ints, outputs: Floats) -> None:
    """Set outputs (slots, rows) to the values in these slots, for inputs (inputs, rows)."""
    n_rows = outputs.shape[1]
    values = new_block(code, numbers, n_rows)
    for start in range(0, n_rows, values.shape[1]):
        forward(code, inputs, start, values)
        for j in range(len(slots)):
            for i in range(min(values.shape[1], n_rows - start)):
                outputs[j, np.uintp(start + i)] = values[slots[j], i]


@kernel
def enclose(code: Ints, numbers: Floats, box: Floats, bounds: Floats) -> None:
    """Set bounds (2, slots) to limits on each value while the inputs are in box (2, inputs).

    This is interval arithmetic: the limits are sure, but may be wide. They are NaN for a value
    that may meet a pole, the root or logarithm of a negative number, or an overflow.
    """
    for k in range(len(code)):
        operation, a, b = code[k, 0], code[k, 1], code[k, 2]
        if operation == NUMBER:
            bounds[0, k] = bounds[1, k] = numbers[k]
            continue
        if operation == INPUT:
            bounds[0, k], bounds[1, k] = box[0, a], box[1, a]
            continue
        if operation == LOOKUP:
            bounds[0, k] = bounds[1, k] = numbers[b]
            for entry in range(b + 1, b + 1 + code[k, 3]):
                bounds[0, k] = min(bounds[0, k], numbers[entry])
                bounds[1, k] = max(bounds[1, k], numbers[entry])
            continue
        u0, u1, v0, v1 = bounds[0, a], bounds[1, a], bounds[0, b], bounds[1, b]
        if operation == DIVIDE:
            v0, v1 = (1 / v0, 1 / v1) if v0 > 0 or v1 < 0 else (np.nan, np.nan)
        if operation == ADD:
            p, q = u0 + v0, u1 + v1
        elif operation == SUBTRACT:
            p, q = u0 - v1, u1 - v0
        elif operation in (MULTIPLY, DIVIDE):
            p = min(min(u0 * v0, u0 * v1), min(u1 * v0, u1 * v1))
            q = max(max(u0 * v0, u0 * v1), max(u1 * v0, u1 * v1))
        elif operation == NEGATE:
            p, q = -u0, -u1
        elif operation == POWER:
            p, q = u0**v0, u1**v0
            if u0 < 0 < u1 and v0 < 0:
                p = np.nan
            elif u0 < 0 < u1 and v0 % 2 == 0:
                p, q = 0.0, max(p, q)
        elif operation == EXP:
            p, q = np.exp(u0), np.exp(u1)
        elif operation == LOG:
            p, q = np.log(u0), np.log(u1)
        elif operation == MAX:
            p, q = max(u0, v0), max(u1, v1)
        else:
            p, q = min(u0, v0), min(u1, v1)
        sound = np.isfinite(p) and np.isfinite(q) and u0 == u0 and v0 == v0
        bounds[0, k], bounds[1, k] = (min(p, q), max(p, q)) if sound else (np.nan, np.nan)
