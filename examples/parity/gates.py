"""An array of two-input gates, 6 rows by 5 columns, that should compute a 6-input function.

A gate takes 5 bits: its output for the inputs 00, 01, 10 and 11, then where its second input is.
Its first input is the gate before it in its row. The second is in the row below that (1) or above
it (0), and the rows wrap round. The first column reads the circuit's inputs, and the last gate of
the first row is its output. The string holds row after row.

A signal is a whole number with a bit for each of the 64 input words, so one pass tries them all.
"""

import random

ROWS, COLUMNS, GATE_BITS = 6, 5, 5
WORDS = 2**ROWS
ALL = 2**WORDS - 1
INPUTS = [sum(1 << word for word in range(WORDS) if word >> row & 1) for row in range(ROWS)]
PARITY = sum(1 << word for word in range(WORDS) if word.bit_count() % 2)

# In the order of their truth tables, from 0000 to 1111.
FORMULAS = (
    "0", "{a} and {b}", "{a} and not {b}", "{a}", "not {a} and {b}", "{b}", "{a} xor {b}",
    "{a} or {b}", "{a} nor {b}", "{a} xnor {b}", "not {b}", "{a} or not {b}", "not {a}",
    "not {a} or {b}", "{a} nand {b}", "1",
)  # fmt: skip


def simulate(circuit: str, flipped: int = 0) -> dict[str, int]:
    """How many outputs are right. They should be parity's, but for the words in `flipped`."""
    return {"right": WORDS - (output(circuit) ^ PARITY ^ flipped).bit_count()}


def related_problem(fewest: int, most: int, rng: random.Random) -> int:
    """A value for `flipped` that sets a problem this many outputs apart from parity."""
    return sum(1 << word for word in rng.sample(range(WORDS), rng.randint(fewest, most)))


def output(circuit: str) -> int:
    signals = INPUTS
    for column in range(COLUMNS):
        gates = [_gate(circuit, row, column) for row in range(ROWS)]
        signals = [
            _apply(table, a, signals[other])
            for a, (table, other) in zip(signals, gates, strict=True)
        ]
    return signals[0]


def describe(circuit: str) -> list[str]:
    """A line for each gate that the output depends on. g23 is in row 2 and column 3."""
    lines = {}

    def signal(row: int, column: int) -> str:
        if column < 0:
            return f"x{row}"
        table, other = _gate(circuit, row, column)
        formula = FORMULAS[int(table, 2)]
        used = {key: r for key, r in (("a", row), ("b", other)) if f"{{{key}}}" in formula}
        text = formula.format_map({key: signal(r, column - 1) for key, r in used.items()})
        lines[column, row] = f"g{row}{column} = {text}"
        return f"g{row}{column}"

    last = signal(0, COLUMNS - 1)
    return [lines[place] for place in sorted(lines)] + [f"output = {last}"]


def _gate(circuit: str, row: int, column: int) -> tuple[str, int]:
    """The gate's truth table, and the row of its second input."""
    first = (row * COLUMNS + column) * GATE_BITS
    return circuit[first : first + 4], (row + (1 if circuit[first + 4] == "1" else -1)) % ROWS


def _apply(table: str, a: int, b: int) -> int:
    result = ALL ^ (a | b) if table[0] == "1" else 0
    result |= ~a & b if table[1] == "1" else 0
    result |= a & ~b if table[2] == "1" else 0
    return result | a & b if table[3] == "1" else result
