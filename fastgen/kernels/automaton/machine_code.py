"""A rule's circuit as two vector loops, which the tile kernels call by address.

It goes straight to LLVM, numba's own back end. That takes milliseconds for a rule where numba would take seconds, and
leaves nothing to cache. LLVM drops the gates that are unused, repeated or constant.
"""

from collections.abc import Callable
from functools import lru_cache, partialmethod
from typing import Any, NamedTuple

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fastgen.core.rules import Rule
from fastgen.core.threads import undisturbed
from fastgen.kernels.automaton.circuit import circuit_for
from fastgen.kernels.cache import target_cpu

OVERRUN = 4  # A vector has this many words, so a loop may run this far past its end.

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, OVERRUN)
# A loop takes four pointers: to the words on the left, the words themselves, those on the right, and the planes of row
# sums. Then come three counts of words: in a plane, in a row, and to be done.
_LOOP = ir.FunctionType(ir.VoidType(), [_WORD.as_pointer()] * 4 + [_WORD] * 3)


class Loops(NamedTuple):
    planes: int  # How many planes of row sums the rule needs.
    sum_rows: int  # This and `decide` are the addresses of the two loops.
    decide: int
    owner: Any  # The addresses are valid for as long as this lives.


@intrinsic  # type: ignore[untyped-decorator]
def run_loop(context: Any, address: Any, arrays: Any, numbers: Any) -> Any:
    """Call the compiled loop at `address` from a kernel. `arrays` and `numbers` are the arguments of `_LOOP`."""

    def call(context: Any, builder: Any, _: Any, values: Any) -> None:
        views = zip(arrays, cgutils.unpack_tuple(builder, values[1]), strict=True)
        pointers = [context.make_array(kind)(context, builder, view).data for kind, view in views]
        builder.call(
            builder.inttoptr(values[0], _LOOP.as_pointer()), pointers + cgutils.unpack_tuple(builder, values[2])
        )

    return types.none(address, arrays, numbers), call


@lru_cache(maxsize=64)
def loops_for(rule: Rule) -> Loops | None:
    """Compile a rule's loops, or return None if it has no circuit."""
    if not (circuit := circuit_for(rule)):
        return None

    def sum_rows(body: _Body) -> None:
        sums = circuit.sum_rows(body.load(body.before), body.load(body.cells), body.load(body.after))
        for plane, value in enumerate(sums):
            body.store(value, body.plane_at(plane, 0))

    def decide(body: _Body) -> None:
        body.store(circuit.decide(body.load(body.cells), lambda *place: body.load(body.plane_at(*place))), body.cells)

    module = ir.Module()
    for emit in (sum_rows, decide):
        _add_loop(module, emit)
    with undisturbed():
        machine = binding.Target.from_default_triple().create_target_machine(*target_cpu(), jit=True)
        engine = binding.create_mcjit_compiler(binding.parse_assembly(str(module)), machine)
        engine.finalize_object()
        return Loops(
            circuit.planes, engine.get_function_address("sum_rows"), engine.get_function_address("decide"), engine
        )


class _Wire:
    """A vector of words, whose operators add instructions instead of computing."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder = builder
        self.value = value

    def _gate(self, instruction: str, other: "_Wire | int") -> "_Wire":
        operand = other.value if isinstance(other, _Wire) else ir.Constant(_VECTOR, [other] * OVERRUN)
        return _Wire(self.builder, getattr(self.builder, instruction)(self.value, operand))

    __and__ = partialmethod(_gate, "and_")
    __or__ = partialmethod(_gate, "or_")
    __xor__ = partialmethod(_gate, "xor")
    __lshift__ = partialmethod(_gate, "shl")
    __rshift__ = partialmethod(_gate, "lshr")
    __invert__ = partialmethod(_gate, "xor", -1)


class _Body:
    """One round of a loop."""

    def __init__(self, builder: Any, index: Any) -> None:
        self.builder = builder
        self.index = index
        self.before, self.cells, self.after, self.planes, self.stride, self.pitch, _ = builder.function.args

    def plane_at(self, plane: int, row: int) -> Any:
        with self.builder.goto_entry_block():  # This is worked out once, before the loop.
            start = self.builder.mul(self.stride, _WORD(plane))
            down = self.builder.mul(self.pitch, _WORD(row))
            return self.builder.gep(self.planes, [self.builder.add(start, down)])

    def load(self, words: Any) -> _Wire:
        return _Wire(self.builder, self.builder.load(self._vector(words), align=8))

    def store(self, wire: _Wire, words: Any) -> None:
        self.builder.store(wire.value, self._vector(words), align=8)

    def _vector(self, words: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(words, [self.index]), _VECTOR.as_pointer())


def _add_loop(module: Any, emit: Callable[[_Body], None]) -> None:
    function = ir.Function(module, _LOOP, emit.__name__)
    builder = ir.IRBuilder(function.append_basic_block())
    with cgutils.for_range_slice(builder, _WORD(0), function.args[-1], _WORD(OVERRUN)) as (index, _):
        emit(_Body(builder, index))
    builder.ret_void()
