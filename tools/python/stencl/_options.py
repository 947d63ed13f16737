"""Turns a call's keywords into the settings that the extension module takes."""

import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from stencl import _core

Border: TypeAlias = Literal["clamp", "constant", "wrap", "symmetric", "reflect101", "extrapolate"]
Borders: TypeAlias = Border | Sequence[Border]
Axes: TypeAlias = int | Sequence[int] | None
Lengths: TypeAlias = float | Iterable[float] | None

Options: TypeAlias = tuple[tuple[str, Any], ...]
"""Keywords and their values, in a form that cannot change and so can be a key."""

MAX_AXES = 8
MAX_COUNT = 2**31 - 1
MAX_STEPS = 2**62

_PLAIN = frozenset((type(None), bool, int, float, str, bytes))


def _freeze(value: Any) -> Any:
    if type(value) in _PLAIN:
        return value
    if type(value) in (tuple, list, range):
        plain = _PLAIN.issuperset(map(type, value))
        return tuple(value if plain else map(_freeze, value))
    if hasattr(value, "tolist"):
        return _freeze(value.tolist())
    if isinstance(value, Iterable) and not isinstance(value, str | set | frozenset | Mapping):
        return tuple(map(_freeze, value))
    return value


def freeze(keywords: dict[str, Any]) -> Options:
    """Give those keywords that are set, with lists and arrays as tuples."""
    return tuple(
        [
            (name, value if type(value) in _PLAIN else _freeze(value))
            for name, value in keywords.items()
            if value is not None
        ]
    )


def number(name: str, value: object) -> float:
    """Check that a value is a real number."""
    value = _freeze(value)
    if not isinstance(value, float | numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(value)


def _whole(name: str, value: object, limit: int = MAX_COUNT) -> int:
    # 3.0 equals 3 as a key, so what is kept for one must serve the other.
    if not (isinstance(value, int) or (isinstance(value, float) and value.is_integer())):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if abs(value) > limit:
        raise ValueError(f"{name} is {value}, which is out of range")
    return int(value)


def step_count(steps: object) -> int | None:
    """Check a `steps=` argument."""
    if steps is None:
        return None
    count = _whole("steps", _freeze(steps), MAX_STEPS)
    if count < 0:
        raise ValueError(f"steps is {count}, and must be at least 0")
    return count


def _positive(read: Callable[[str, object], float]) -> Callable[[str, object], float]:
    """Refuse 0, which the C library would take for the default."""

    def checked(name: str, value: object) -> float:
        if not read(name, value) > 0:
            raise ValueError(f"{name} is {value}, and must be positive")
        return read(name, value)

    return checked


def word(name: str, value: object) -> int:
    """Give the C library's number for one of an option's words."""
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, not {value!r}")
    return _core.lookup(name, value)


def several(value: Any) -> tuple[Any, ...]:
    """Give a tuple as it is, and anything else as a tuple of one."""
    return value if isinstance(value, tuple) else (value,)


def _optional_number(name: str, value: object) -> tuple[float]:
    return (number(name, value),)


def _results(name: str, value: object) -> int:
    flags = [word(name, result) for result in several(value)]
    if not flags or len(set(flags)) < len(flags):
        raise ValueError(f"{name} must name at least one result, and none twice")
    return sum(flags)


def _kernel(_: str, value: Sequence[tuple[tuple[int, ...], bytes]]) -> list[object]:
    return [np.frombuffer(data).reshape(shape) for shape, data in value]


def _scales(name: str, value: object) -> bytes:
    return np.array([number(name, each) for each in several(value)], np.float64).tobytes()


def _directions(value: object, axis_count: int) -> list[float]:
    rows = [several(row) for row in several(value)]
    if [len(row) for row in rows] != [axis_count] * axis_count:
        raise ValueError(f"directions must have {axis_count} rows of {axis_count} numbers")
    return [number("directions", each) for row in rows for each in row]


def _as_given(_: str, value: object) -> object:
    return value


_FOR_EACH_AXIS: dict[str, Callable[[str, Any], object]] = {
    "border": word,
    "spacing": number,
    "sigma": number,
    "rho": number,
    "order": _whole,
}
_FOR_ALL_AXES: dict[str, Callable[[str, Any], object]] = {
    **dict.fromkeys(("scheme", "weights", "norm", "layout", "method", "preconditioner"), word),
    **dict.fromkeys(("accuracy", "size", "max_iterations", "restart"), _positive(_whole)),
    **dict.fromkeys(("scale", "offset", "max", "threshold", "nodata"), _optional_number),
    **dict.fromkeys(("unnormalized", "dark", "source", "inputs", "outputs", "scalars"), _as_given),
    **dict.fromkeys(("sums", "minima", "maxima"), _as_given),
    **dict.fromkeys(("alpha", "beta", "gamma"), _positive(number)),
    "border_value": number,
    "kernel": _kernel,
    "missing": word,
    "radius": _whole,
    "result": _results,
    "scales": _scales,
    "tolerance": _positive(number),
}


def filtered_axes(axes: object, ndim: int) -> tuple[int, ...]:
    """Give the axes to filter, counted from 0."""
    if not 1 <= ndim <= MAX_AXES:
        raise ValueError(f"the array has {max(ndim, 0)} axes of points, not 1 to {MAX_AXES}")
    if axes is None:
        return tuple(range(ndim))
    given = [_whole("an axis", axis) for axis in several(axes)]
    for axis in given:
        if not -ndim <= axis < ndim:
            raise ValueError(f"axes has {axis}, which an array of {ndim} axes lacks")
    chosen = [axis % ndim for axis in given]
    if not chosen or chosen != sorted(set(chosen)):
        raise ValueError(f"axes is {axes}, and must have one or more axes in increasing order")
    return tuple(chosen)


def read_settings(options: Mapping[str, Any], axis_count: int) -> dict[str, Any]:
    """Check the types of options other than `axes`. The C library checks their values."""
    settings: dict[str, Any] = {}
    for name, value in options.items():
        if name in _FOR_EACH_AXIS:
            values = value if isinstance(value, tuple) else (value,) * axis_count
            if len(values) != axis_count:
                raise ValueError(f"{name} has {len(values)} values for {axis_count} filtered axes")
            settings[name] = [_FOR_EACH_AXIS[name](name, each) for each in values]
        elif name == "directions":
            settings[name] = _directions(value, axis_count)
        else:
            settings[name] = _FOR_ALL_AXES[name](name, value)
    return settings
