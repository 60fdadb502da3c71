"""The expression language of requirements, objectives, maps and derived metrics.

Names and literals are cut out first, so that `lambda` is an ordinary name and `45meg` a number.
Python's parser reads what is left, and the tree is walked here. Nothing reaches `eval`.
"""

import ast
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from simscout.problem.errors import SpecError, choices
from simscout.problem.goals import operations
from simscout.problem.numbers import NUMBER, parse_number
from simscout.problem.trial import Value

MAX_LENGTH = 10_000
MAX_DEPTH = 200
_MAX_NESTED_TERMS = 50
"""A longer chain of + and - becomes one sum, which has no depth."""
NEEDS_A_CONDITION = 'probability takes a condition, as in "probability(gain >= 60)".'
_OVER_ELEMENTS = {"sum", "min", "max", "hypot", "mean"}

Values = Mapping[str, Value | None]

_TOKEN = re.compile(
    rf"""\s*(?:(?P<number>{NUMBER}\w*) | (?P<name>[^\W\d]\w*(?:\.\w+)*)
    | (?P<text>"[^"]*"|'[^']*') | (?P<sign>\*\*|//|[<>=!]=|[-+*/%<>(),])
    | (?P<other>&&|\|\||\S))""",
    re.VERBOSE,
)
_KEYWORDS = {"and", "or", "not", "if", "else"}
_CONDITIONS = {"<", "<=", ">", ">=", "==", "!=", "and", "or", "not"}
_SIGNS = {"≥": ">=", "≤": "<=", "≠": "!=", "\N{MINUS SIGN}": "-"}
_INSTEAD = {"^": "**", "=": "==", "&&": "and", "&": "and", "||": "or", "|": "or", "!": "not"}
_OPERATORS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
    ast.Pow: "**", ast.USub: "negative", ast.UAdd: "positive", ast.Not: "not",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
    ast.And: "and", ast.Or: "or",
}  # fmt: skip


@dataclass(frozen=True)
class Constant:
    value: Value
    names = ()

    def evaluate(self, values: Values) -> Value | None:
        return self.value


@dataclass(frozen=True)
class Name:
    name: str

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name,)

    def evaluate(self, values: Values) -> Value | None:
        return values.get(self.name)


@dataclass(frozen=True)
class Call:
    """An operator or a function, by its name in `operations`."""

    operation: str
    arguments: tuple["Expression", ...]
    text: str = field(default="", compare=False)
    """As it was written, if it is a statistic."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for part in self.arguments for name in part.names))

    def evaluate(self, values: Values) -> Value | None:
        """The value, or None where an input is missing or the result is not a finite number."""
        return operations.apply(self.operation, [part.evaluate(values) for part in self.arguments])


Expression = Constant | Name | Call


def substitute(expression: Expression, swap: Callable[[str], Expression]) -> Expression:
    """The expression with each name replaced by what `swap` gives."""
    match expression:
        case Name(name):
            return swap(name)
        case Call(operation, arguments, text):
            return Call(operation, tuple(substitute(part, swap) for part in arguments), text)
    return expression


def parse_expression(
    text: str,
    key: str,
    functions: Collection[str] = (),
    has_statistics: bool = False,
    elements: Callable[[Expression], Sequence[Expression]] = lambda argument: (),
) -> Expression:
    """Read `text`, which stands at `key` in the study file.

    `functions` are further ones, of one argument, that the caller evaluates itself. `elements`
    gives those of a function's only argument, if that is a vector.

    >>> parse_expression("2 * w >= 1.5k", "require[0]").evaluate({"w": 800})
    True
    """
    try:
        if len(text) > MAX_LENGTH:
            raise ValueError(f"It is longer than {MAX_LENGTH} characters. Split it in [metrics].")
        atoms: dict[str, Expression] = {}
        tokens = list(_TOKEN.finditer(text.strip()))
        skeleton = " ".join(_cut_out(token, atoms) for token in tokens)

        def text_of(node: ast.expr) -> str:
            first, last = (
                skeleton.count(" ", 0, x) for x in (node.col_offset, node.end_col_offset)
            )
            return "".join(token.group() for token in tokens[first : last + 1]).strip()

        source = _Source(atoms, functions, text_of if has_statistics else None, elements)
        return _convert(ast.parse(skeleton, mode="eval").body, source, MAX_DEPTH)
    except SyntaxError:
        cause = "Check its brackets and operators, and write no space before a suffix: 45meg."
        cause += " Write a share as a fraction: 0.99." * bool(re.search(r"\d ?% *($|[)<>])", text))
        cause += " Decimals take a point: 1.5." * bool(re.search(r"\d,\d", text))
    except (RecursionError, MemoryError):
        cause = f"It nests deeper than {MAX_DEPTH} levels. Split it in [metrics]."
    except ValueError as error:
        cause = str(error)
    raise SpecError(f'{key}: cannot read "{text[:200]}". {cause}')


def _cut_out(token: re.Match[str], atoms: dict[str, Expression]) -> str:
    """The token as Python's parser should see it. A name or literal goes into `atoms`."""
    word = token.group().strip()
    if token["sign"] or word.lower() in _KEYWORDS:
        return word.lower()
    if word in _SIGNS:
        return _SIGNS[word]
    if token["other"]:
        hint = f'Write "{_INSTEAD[word]}".' if word in _INSTEAD else "Remove it."
        if word == "[":
            hint = "The elements of a vector x are x_1, x_2 and so on."
        raise ValueError(f'"{word}" has no meaning here. {hint}')
    atom: Expression
    if token["number"]:
        atom = Constant(parse_number(word))
    elif token["text"]:
        atom = Constant(word[1:-1])
    elif word.lower() in ("true", "false"):
        atom = Constant(word.lower() == "true")
    else:
        atom = Name(word)
    placeholder = f"_{len(atoms)}"
    atoms[placeholder] = atom
    return placeholder


@dataclass(frozen=True)
class _Source:
    atoms: Mapping[str, Expression]
    functions: Collection[str]
    text_of: Callable[[ast.expr], str] | None
    """Set where statistics are allowed."""
    elements: Callable[[Expression], Sequence[Expression]]


def _convert(node: ast.expr, source: _Source, depth: int) -> Expression:
    if not depth:
        raise RecursionError
    atoms, functions = source.atoms, source.functions

    def call(operation: str, *parts: ast.expr) -> Call:
        return Call(operation, tuple(_convert(part, source, depth - 1) for part in parts))

    match node:
        case ast.Name(placeholder):
            return atoms[placeholder]
        case ast.BinOp() if len(terms := _terms(node)) > _MAX_NESTED_TERMS:
            return call(operations.SUM, *terms)
        case ast.BinOp(left, operator, right):
            return call(_OPERATORS[type(operator)], left, right)
        case ast.UnaryOp(sign, operand):
            return call(_OPERATORS[type(sign)], operand)
        case ast.BoolOp(connective, parts):
            return call(_OPERATORS[type(connective)], *parts)
        case ast.IfExp(test, body, otherwise):
            return call("if", test, body, otherwise)
        case ast.Compare(first, comparisons, rest):
            # A chain names its middle terms twice, so nested chains would double at each level.
            if any(isinstance(n, ast.Compare) for part in rest[:-1] for n in ast.walk(part)):
                raise ValueError("A comparison stands inside a chain. Name it in [metrics].")
            sides = zip(comparisons, [first, *rest], rest, strict=False)
            links = tuple(call(_OPERATORS[type(sign)], a, b) for sign, a, b in sides)
            return links[0] if len(links) == 1 else Call("and", links)
        case ast.Call(ast.Name(placeholder), parts, []) if isinstance(
            function := atoms[placeholder], Name
        ):
            if function.name.lower() in functions and len(parts) == 1:
                return call(function.name.lower(), *parts)
            called = call(name := function.name.lower(), *parts)
            is_reduction = name in _OVER_ELEMENTS and len(parts) == 1
            if is_reduction and (elements := tuple(source.elements(called.arguments[0]))):
                return _reduction(name, elements)
            if source.text_of and name in operations.STATISTICS:
                return _checked_statistic(replace(called, text=source.text_of(node)))
            _check_function(function.name, len(parts), bool(source.text_of))
            return called
    raise SyntaxError


def _terms(node: ast.expr) -> list[ast.expr]:
    """Those of a chain of + and -, each with its sign."""
    terms: list[ast.expr] = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        is_added = isinstance(node.op, ast.Add)
        terms.append(node.right if is_added else ast.UnaryOp(ast.USub(), node.right))
        node = node.left
    return [node, *reversed(terms)]


def _reduction(function: str, elements: tuple[Expression, ...]) -> Expression:
    if function == operations.MEAN:
        return Call("/", (Call(operations.SUM, elements), Constant(len(elements))))
    # `max` of one number would take it for a list.
    return Call(function, elements * (2 if function == "max" and len(elements) == 1 else 1))


def is_condition(expression: Expression) -> bool:
    return isinstance(expression, Call) and expression.operation in _CONDITIONS


def is_arithmetic(expression: Expression) -> bool:
    """Whether it is a formula that gives a number, and never a truth value."""
    is_call = isinstance(expression, Call) and expression.operation != "if"
    return is_call and not is_condition(expression)


def _checked_statistic(call: Call) -> Call:
    name, count = call.operation, operations.STATISTICS[call.operation]
    if len(call.arguments) != count:
        raise ValueError(f"{name} takes {count} argument{'s' * (count > 1)}.")
    argument, *levels = call.arguments
    if name != operations.PROBABILITY and is_condition(argument):
        raise ValueError(
            f"{name} takes a number. For how often a condition holds, use probability."
        )
    if name == operations.PROBABILITY and is_arithmetic(argument):
        raise ValueError(NEEDS_A_CONDITION)
    for level in levels:
        if level.names or not isinstance(x := level.evaluate({}), float) or not 0 < x < 1:
            raise ValueError("A quantile's level is a number between 0 and 1, such as 0.999.")
    if not argument.names:
        raise ValueError(f"The argument of {name} never changes. Name a metric.")
    return call


def _check_function(name: str, count: int, has_statistics: bool) -> None:
    if name.lower() in operations.STATISTICS.keys() - operations.FUNCTIONS:
        raise ValueError(f"{name} belongs in require, minimize, maximize, estimate or [metrics].")
    if name.lower() not in operations.FUNCTIONS:
        known = {*operations.FUNCTIONS, *(operations.STATISTICS if has_statistics else ())}
        raise ValueError(
            f'"{name}" is not a function. {choices(name, known)} '
            "A metric with brackets in its name needs a plain one, from simulator.outputs."
        )
    _, least, most = operations.FUNCTIONS[name.lower()]
    if not least <= count <= most:
        wanted = f"{least}" if least == most else f"{least} to {most}"
        vector = " One is enough if it is a vector." * (name.lower() in _OVER_ELEMENTS)
        raise ValueError(f"{name} takes {wanted} arguments, not {count}.{vector}")
