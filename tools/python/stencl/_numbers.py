"""The numbers that a fused function is given, while it is traced.

Arithmetic on them is recorded, and done again in Python at each call. Any other use, such as an
`if` or a filter's `sigma`, takes the value and pins it: the trace then serves that value alone.
"""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from stencl._options import number

Key: TypeAlias = int | str
"""An argument's position or keyword."""

Recipe: TypeAlias = tuple[Any, ...]
"""("given", key), ("constant", value), or a function and the recipes for its arguments."""

ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
OTHER_OPERATORS = ("lt", "le", "gt", "ge", "eq", "ne", "neg", "pos", "abs")
PINNING: dict[str, Callable[..., Any]] = {
    **{kind.__name__: kind for kind in (bool, int, float, complex, str)},
    **{function.__name__: function for function in (hash, round, format, operator.index)},
    **{function.__name__: function for function in (math.floor, math.ceil, math.trunc)},
}


def evaluate(recipe: Recipe, given: Mapping[Key, Any]) -> Any:
    """Follow a recipe with a call's numbers."""
    kind, *parts = recipe
    if kind == "given":
        return given[parts[0]]
    if kind == "constant":
        return parts[0]
    return kind(*[evaluate(part, given) for part in parts])


def is_number(value: object) -> bool:
    """Say whether this is one real number, which may be an array of no axes."""
    return isinstance(value, int | float | numbers.Real) or (
        getattr(value, "shape", None) == () and hasattr(type(value), "tolist")
    )


class Number:
    """A value that is computed from the arguments in `keys`."""

    def __init__(self, value: Any, recipe: Recipe, keys: frozenset[Key], pinned: set[Key]) -> None:
        self._value, self.recipe, self._keys, self._pinned = value, recipe, keys, pinned

    def tolist(self) -> Any:
        """Pin it, and give its value. Under this name, a filter's options read it."""
        self._pinned |= self._keys
        return self._value

    def derive(self, function: Callable[..., Any], *operands: Any) -> Any:
        """Record a function of numbers, of which this is one."""
        if not all(map(is_number, operands)):
            return NotImplemented
        known = [
            each
            if isinstance(each, Number)
            else Number(plain(each), ("constant", plain(each)), frozenset(), self._pinned)
            for each in operands
        ]
        return Number(
            function(*(each._value for each in known)),
            (function, *(each.recipe for each in known)),
            self._keys.union(*(each._keys for each in known)),
            self._pinned,
        )

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        if method == "__call__" and not keywords and all(map(is_number, inputs)):
            return self.derive(ufunc, *inputs)
        if not all(
            is_number(each) or isinstance(each, np.ndarray | list | tuple) for each in inputs
        ):
            return NotImplemented
        values = [each.tolist() if isinstance(each, Number) else each for each in inputs]
        return getattr(ufunc, method)(*values, **keywords)

    def __array__(self, dtype: Any = None, copy: object = None) -> Any:
        return np.array(self.tolist(), dtype)

    def __repr__(self) -> str:
        return repr(self._value)


def plain(value: Any) -> Any:
    """Give a number of any library as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


def traced_number(name: str, value: object) -> Number | float:
    """Check that a value is a real number, without pinning it."""
    return value if isinstance(value, Number) else number(name, value)


def _define(name: str) -> None:
    function = getattr(operator, name)
    setattr(Number, f"__{name}__", lambda self, *other: self.derive(function, self, *other))
    if name in ARITHMETIC:
        setattr(Number, f"__r{name}__", lambda self, other: self.derive(function, other, self))


def _define_pinning(name: str, function: Callable[..., Any]) -> None:
    setattr(Number, f"__{name}__", lambda self, *more: function(self.tolist(), *more))


for _name in ARITHMETIC + OTHER_OPERATORS:
    _define(_name)
for _name, _function in PINNING.items():
    _define_pinning(_name, _function)
numbers.Real.register(Number)
