"""Users' own stencils, given as source."""

from collections.abc import Sequence

from stencl._devices import Device, selector_of
from stencl._filters import apply
from stencl._libraries import Array
from stencl._numbers import traced_number
from stencl._options import Axes, Borders, freeze, number, step_count
from stencl._plans import Request
from stencl._traced import is_traced

_CALL_KEYWORDS = ("dtype", "out", "device")


def _names(given: str | Sequence[str]) -> list[str]:
    text = given if isinstance(given, str) else ",".join(given)
    return [name.strip() for name in text.split(",")] if text.strip() else []


class PointFunction:
    """What to compute at each point, as a few statements.

        heat = stencl.PointFunction(
            "next = u + dt * (u[-1,0] + u[1,0] + u[0,-1] + u[0,1] - 4 * u);",
            inputs="u", outputs="next", scalars="dt", border="wrap",
        )
        later = heat(u, dt=0.2, steps=1000)

    The source is trusted code. The first call checks it, and raises `CompileError` for a mistake.

    Args:
        source: Statements in the language of docs/point-functions.md.
        inputs: The names of the arrays that it reads, as a sequence or with commas between.
        outputs: The names of those that it writes. Several give a tuple.
        scalars: The names of numbers that each call sets.
        sums: Names that are assigned like outputs, and each give their sum over the whole array,
            as an array of no axes after the outputs. `minima` and `maxima` follow them.
        radius: The largest offset that it uses.

    `help(stencl)` has the keywords that all filters share.
    """

    def __init__(
        self,
        source: str,
        *,
        inputs: str | Sequence[str],
        outputs: str | Sequence[str] = (),
        scalars: str | Sequence[str] = (),
        sums: str | Sequence[str] = (),
        minima: str | Sequence[str] = (),
        maxima: str | Sequence[str] = (),
        radius: int = 1,
        axes: Axes = None,
        border: Borders = "clamp",
        border_value: float = 0.0,
        scale: float | None = None,
        offset: float | None = None,
        max: float | None = None,
        threshold: float | None = None,
    ) -> None:
        options = dict(locals())
        del options["self"]
        self._inputs = _names(inputs)
        self._scalars = _names(scalars)
        if not isinstance(source, str):
            raise TypeError(f"source must be a string, not {type(source).__name__}")
        if not self._inputs or not any(map(_names, (outputs, sums, minima, maxima))):
            raise ValueError("a point function needs at least one input and one output")
        for name in _CALL_KEYWORDS:
            if name in self._scalars:
                raise ValueError(f'a scalar cannot be named "{name}", a keyword of every call')
        for role in ("inputs", "outputs", "scalars", "sums", "minima", "maxima"):
            options[role] = ",".join(_names(options[role])) or None
        self._options = freeze(options)

    def __call__(
        self,
        /,
        *inputs: Array,
        steps: float | None = None,
        dtype: object = None,
        out: Array | None = None,
        device: str | Device | None = None,
        **scalars: float,
    ) -> Array:
        """Run it on the input arrays, in order, with each scalar as a keyword.

        An array in `out` may also be an input, if the source reads that only at the centre.
        With `steps`, it runs that many times, and output i is input i of the next step.
        """
        if steps is not None and "steps" in self._scalars:
            scalars["steps"], steps = steps, None
        if len(inputs) != len(self._inputs):
            raise TypeError(f"the inputs are {self._inputs}, and {len(inputs)} arrays were given")
        if scalars.keys() != set(self._scalars):
            raise TypeError(f"the scalars are {self._scalars}, and {list(scalars)} were given")
        read = traced_number if any(map(is_traced, inputs)) else number
        values = tuple([read(name, scalars[name]) for name in self._scalars])
        request = Request(
            "point_function", self._options, dtype, selector_of(device), values, step_count(steps)
        )
        return apply(request, inputs, out)
