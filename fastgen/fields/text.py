"""Reading a field or a mask from the text that `repr` gives. Python parses the text, but none of it is run as code.

>>> read("where", "Wall & (Clouds(8, octaves=2) < 1 / 20)")
Wall & (Clouds(8, octaves=2) < 0.05)
"""

import ast
import difflib
import inspect
import math
import operator
import re
from typing import Any, get_args, get_type_hints

from fastgen import fields
from fastgen.core.checks import bad_value, place_of, suggestion
from fastgen.fields.algebra import Field, Mask, as_number
from fastgen.pipeline.expression import MAX_DEPTH, MAX_LENGTH, TOO_DEEP

# This pattern matches a string in Python's quotes. One that is never closed runs to the end.
QUOTED = r"""(?:'(?:\\.|[^'\\])*+'?|"(?:\\.|[^"\\])*+"?)"""

_QUOTED_OR_COMMENT = re.compile(rf"{QUOTED}|[#\\]")

_NAME = re.compile(r"[\w-]+")  # This is how a layer or some places are called.

_OPERATORS: dict[type[ast.AST], Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,  # It is for numbers such as 2**40, and takes no time however large they are.
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.Invert: operator.invert,
    ast.USub: operator.neg,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def names() -> dict[str, Any]:
    """The fields and masks that text may name."""
    return {name: getattr(fields, name) for name in dir(fields) if name not in (Field.__name__, Mask.__name__)}


def read(parameter: str, text: str) -> Any:
    """The field, mask or number that `text` stands for. A mistake raises a ValueError that has a `span_of`."""
    return Reader(parameter, text).read()


def span_of(error: Exception) -> tuple[int, int] | None:
    """Where a mistake lies, as the start and the stop of a slice of the text that was read."""
    return getattr(error, "span", None)


class Reader:
    """It reads one text. A subclass may know more names, methods and kinds of argument."""

    max_length = MAX_LENGTH
    max_depth = MAX_DEPTH

    def __init__(self, parameter: str, text: str) -> None:
        self.parameter = parameter
        self.text = text
        self.line = re.sub(r"\s", " ", text[: self.max_length]).lstrip()  # A long expression may take several lines.
        self.indent = len(text) - len(self.line)
        self.names: dict[str, Any] = names() | {"abs": abs, "inf": math.inf}

    def read(self) -> Any:
        if len(self.text) > (most := self.max_length):
            raise self._mistake(most, len(self.text), f"the text should be at most {most:,} characters long")
        unquoted = (found for found in _QUOTED_OR_COMMENT.finditer(self.text) if found[0] in ("#", "\\"))
        if stray := re.search(r"[\0\ud800-\udfff]", self.text) or next(unquoted, None):
            raise self._mistake(*stray.span(), f"{stray[0]!r} has no meaning here")
        try:
            tree = ast.parse(self.line, mode="eval")
        except SyntaxError as error:
            start = min(self.indent + error.offset - 1, len(self.text)) if error.offset else len(self.text)
            raise self._mistake(start, min(start + 1, len(self.text)), error.msg) from None
        except (RecursionError, MemoryError):  # These are how the parser refuses deep text.
            raise self._mistake(0, len(self.text), f"the text {TOO_DEEP}") from None
        return self._value(tree.body, 0)

    def _value(self, node: ast.expr, depth: int) -> Any:
        try:
            if depth > self.max_depth + 1:  # The last level may be the sign of a number.
                raise ValueError(f"the text {TOO_DEEP}")
            return self._worked_out(node, depth + 1)
        except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
            if span_of(error):
                raise
            raise self._mistake(*self._span(node), str(error)) from None

    def _worked_out(self, node: ast.expr, depth: int) -> Any:
        match node:
            case ast.Constant(int() | float() as number):
                as_number("number", number)
                return number
            case ast.Constant(str() as name) if _NAME.fullmatch(name):
                raise ValueError(_use_marked(name))
            case ast.Name(name) if name not in self.names:
                is_mistyped = name[0].isupper() or difflib.get_close_matches(name.title(), self.names, cutoff=0.8)
                raise ValueError(self._unknown(name) if is_mistyped else _use_marked(name))
            case ast.Name(name) if callable(self.names[name]):
                raise ValueError(f"{name} needs its arguments, in brackets")
            case ast.Name(name):
                return self.names[name]
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](self._value(operand, depth))
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](self._value(left, depth), self._value(right, depth))
            case ast.Call(function, arguments, keywords):
                return self._call(function, arguments, keywords, depth)
            case ast.BoolOp() | ast.UnaryOp(ast.Not()):
                raise ValueError("write &, | and ~ for and, or and not, with each comparison in brackets")
            case ast.Compare(_, [_, _, *_]):
                raise ValueError("put each comparison in brackets of its own, as in (a < f) & (f < b)")
            case ast.Compare():
                raise ValueError("compare with <, <=, > or >=")
        raise ValueError(f"only numbers, + - * / < <= > >= & | ~, clip and {', '.join(self.names)} can stand here")

    def _call(self, function: ast.expr, arguments: list[ast.expr], keywords: list[ast.keyword], depth: int) -> Any:
        called = self._function(function, depth)
        named = {keyword.arg: keyword.value for keyword in keywords if keyword.arg}
        if len(named) < len(keywords):
            raise ValueError("give each keyword once, by its name")
        nodes = dict(zip(inspect.signature(called).parameters, arguments, strict=False)) | named
        for parameter, node in nodes.items():
            self._check_quotes(called, parameter, node)
        values = [self._argument(node, depth) for node in arguments]
        named_values = {parameter: self._argument(node, depth) for parameter, node in named.items()}
        try:
            return called(*values, **named_values)
        except ValueError as error:
            if not span_of(error):
                raise
            # An argument in quotes was read as an expression of its own, so its span is not one of this text.
            raise self._mistake_in_quotes(nodes.get(str(place_of(error)[0]), function), error) from None

    def _check_quotes(self, called: Any, parameter: str, node: ast.expr) -> None:
        """Refuse a bare word where a name in quotes belongs."""
        word = self.text[slice(*self._span(node))]
        if isinstance(node, ast.Name | ast.BinOp) and _NAME.fullmatch(word) and isinstance(called, type):
            hint = get_type_hints(called).get(parameter)
            if hint is str or (str in get_args(hint) and word.title() not in self.names):
                raise self._mistake(*self._span(node), f"a name needs quotes: write {word!r}")

    def _mistake_in_quotes(self, node: ast.expr, error: ValueError) -> ValueError:
        match node:
            case ast.Constant(str() as name) if _NAME.fullmatch(name) and name.title() not in self.names:
                return self._mistake(*self._span(node), _use_marked(name))
        return self._mistake(*self._span(node), str(error))

    def _function(self, node: ast.expr, depth: int) -> Any:
        match node:
            case ast.Name(name) if callable(self.names.get(name)):
                return self.names[name]
            case ast.Name(name) if name not in self.names:
                raise self._mistake(*self._span(node), self._unknown(name))
            case ast.Attribute(field, "clip") if isinstance(owner := self._value(field, depth), Field):
                return owner.clip
        raise ValueError(f"{self._value(node, depth)!r} takes no arguments")

    def _argument(self, node: ast.expr, depth: int) -> Any:
        """Only here can a name in quotes stand, so it is never added to or multiplied."""
        is_name = isinstance(node, ast.Constant) and isinstance(node.value, str)
        return node.value if is_name else self._value(node, depth)  # type: ignore[attr-defined]

    def _unknown(self, name: str) -> str:
        return f"{name!r} is unknown: {suggestion(name.title(), self.names)}"

    def _span(self, node: ast.expr) -> tuple[int, int]:
        return self._index(node.col_offset), self._index(node.end_col_offset)

    def _index(self, offset: int | None) -> int:
        """The parser counts bytes of UTF-8."""
        return self.indent + len(self.line.encode()[:offset].decode())

    def _mistake(self, start: int, stop: int, reason: str) -> ValueError:
        error = bad_value(self.parameter, self.text, f"at character {start + 1}, {reason}")
        vars(error)["span"] = start, stop
        return error


def _use_marked(name: str) -> str:
    return f"{name!r} is not a field or a mask: for a layer or places, write Marked({name!r})"
