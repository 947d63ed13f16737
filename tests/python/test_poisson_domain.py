"""Poisson on a domain, against a direct solve of a matrix that is assembled here."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse import csgraph, linalg

import stencl

BORDERS = ("constant", "clamp", "wrap")


def assemble(k, c, border, spacing):
    """Gives -div(k grad) + c on all cells, and each cell's conductance to the border."""
    cells = np.arange(k.size).reshape(k.shape)
    faces = sparse.csr_array((k.size, k.size))
    to_border = np.zeros(k.shape)
    for axis, h in enumerate(spacing):
        other = np.roll(k, 1, axis)
        face = 2 * k * other / np.where(k + other > 0, k + other, 1) / h**2
        if border[axis] != "wrap":
            face.swapaxes(0, axis)[0] = 0
        for end in (0, -1) if border[axis] == "constant" else ():
            to_border.swapaxes(0, axis)[end] += k.swapaxes(0, axis)[end] / h**2
        pairs = (cells.ravel(), np.roll(cells, 1, axis).ravel())
        faces += sparse.csr_array((face.ravel(), pairs), faces.shape)
    faces = (faces + faces.T).tolil()
    faces.setdiag(0)
    diagonal = faces.sum(1) + (to_border + c).ravel()
    return (sparse.diags_array(diagonal) - faces).tocsr(), to_border.ravel()


def solve_directly(f, *, conductivity, fixed, values, absorption, border, spacing, border_value):
    """Gives u, the number of floating regions, and the function that gives any u's residual."""
    k = conductivity.astype(float)
    matrix, to_border = assemble(k, absorption, border, spacing)
    held = fixed.ravel() != 0
    free = (k.ravel() > 0) & ~held
    u = np.where(held, np.broadcast_to(values, f.shape).ravel(), 0.0)
    b = (to_border * border_value - f.ravel() - matrix @ u)[free]
    anchors = (to_border + np.broadcast_to(absorption, f.shape).ravel() - matrix @ held)[free]
    inner = matrix[free][:, free]
    inner.eliminate_zeros()
    count, labels = csgraph.connected_components(inner)
    floating = [labels == region for region in range(count) if not anchors[labels == region].any()]
    unknown = np.ones(len(b), bool)
    for region in floating:
        b[region] -= b[region].mean()
        unknown[region.argmax()] = False
    x = np.zeros(len(b))
    x[unknown] = linalg.spsolve(inner[unknown][:, unknown].tocsc(), b[unknown])
    for region in floating:
        x[region] -= x[region].mean()
    u[free] = x

    def residual(other):
        return np.linalg.norm(b - inner @ other.ravel()[free]) / np.linalg.norm(b)

    return u.reshape(f.shape), len(floating), residual


def medium(kind, shape, random):
    k = np.ones(shape)
    if kind == "contrast":
        k = 10 ** random.uniform(-3, 3, shape)
    elif kind == "inclusions":
        k[random.random(shape) < 0.3] = 1e6
    elif kind == "pores":
        k = (random.random(shape) < 0.6).astype(np.uint8)
    elif kind == "rooms":
        for axis in range(len(shape)):
            k.swapaxes(0, axis)[3::5] = 0
        k[random.random(shape) < 0.05] = 2
    return k


def seeded_problem(seed):
    random = np.random.default_rng(seed)
    shape = [(53,), (21, 37), (38, 9), (9, 8, 11), (2, 1, 40), (5, 12, 33), (1, 16)][seed % 7]
    kind = ["contrast", "inclusions", "pores", "rooms", "uniform"][seed % 5]
    absorption = np.where(random.random(shape) < 0.02, 3, 0).astype(np.int16)
    return random.normal(1, 1, shape), {
        "conductivity": medium(kind, shape, random),
        "fixed": random.random(shape) < [0, 0.02, 0.3][seed % 3],
        "values": random.normal(size=shape) if seed % 2 else 2.5,
        "absorption": [0, 0, absorption, 0.1][seed % 4],
        "border": tuple(random.choice(BORDERS, len(shape))),
        "spacing": tuple(random.choice([1, 1, 0.3, 4], len(shape))),
        "border_value": 0,
    }


def check(f, problem, margin=2e-6, **options):
    if "constant" in problem["border"]:
        problem["border_value"] = -1.5
    expected, regions, residual = solve_directly(f, **problem)
    dead = (problem["conductivity"] == 0) | problem["fixed"]
    u, info = stencl.poisson(np.where(dead, np.nan, f), **problem, **options)
    assert info.floating_regions == regions
    is_contrasted = problem["conductivity"].max() > 100
    # The matrix's diagonal is rounded, which at such a contrast is felt.
    assert info.residual == pytest.approx(
        residual(u), rel=0.01, abs=3e-8 if is_contrasted else 1e-10
    )
    if is_contrasted:  # the best conductors set the residual, so the others need all that there is
        with pytest.raises(stencl.NotConvergedError, match="unreachable") as caught:
            stencl.poisson(f, **problem, guess=u, tolerance=1e-30)
        u = caught.value.u
    assert_allclose(u, expected, rtol=0, atol=margin * abs(expected).max())
    assert_array_equal(u[dead], expected[dead].astype(u.dtype))


@pytest.mark.parametrize("seed", range(140))
def test_against_a_direct_solve(seed):
    check(*seeded_problem(seed))


@pytest.mark.parametrize(
    "options",
    [
        {"method": "bicgstab"},
        {"method": "gmres"},
        {"preconditioner": "none"},
        {"dtype": np.float32, "margin": 1e-4},
    ],
)
def test_the_other_methods_and_float32(options):
    for seed in (2, 3, 8, 12, 17, 18, 22, 24, 33):
        check(*seeded_problem(seed), **options)


@pytest.mark.parametrize("seed", [96, 1146, 1461])
def test_the_ends_of_an_odd_periodic_axis_do_not_slow_it(seed):
    f, problem = seeded_problem(seed)
    problem["conductivity"] = np.minimum(problem["conductivity"], 99)
    assert stencl.poisson(f, **problem)[1].iterations <= 75


def test_two_materials_in_a_line():
    u, info = stencl.poisson(
        [0, 0, 0, 0], conductivity=[1, 1, 3, 3], fixed=[1, 0, 0, 1], values=[0, 9, 9, 1]
    )
    assert_allclose(u, [0, 0.5, 5 / 6, 1], atol=1e-8)
    assert info.floating_regions == 0


@pytest.mark.parametrize("unit", [1e-200, 1e-15, 1e200])
def test_the_unit_of_conductivity_does_not_matter(unit):
    f, problem = seeded_problem(8)
    expected, plain = stencl.poisson(f, **problem)
    problem["conductivity"] *= unit
    u, info = stencl.poisson(f * unit, **problem)
    assert_allclose(u, expected, atol=1e-6 * abs(expected).max())
    assert info.iterations == pytest.approx(plain.iterations, abs=2)


def test_nothing_to_solve_just_returns():
    f = np.full((6, 7), np.nan)
    rooms = np.ones(f.shape)
    rooms[3] = 0
    for source, options, expected, regions in (
        (f, {"conductivity": np.zeros(f.shape)}, 0, 0),
        (f, {"fixed": np.ones(f.shape), "values": 3}, 3, 0),
        (np.full(f.shape, 0.1), {"conductivity": rooms, "border": "clamp"}, 0, 2),
    ):
        u, info = stencl.poisson(source, guess=f, **options)
        assert_array_equal(u, expected)
        assert (info.iterations, info.residual, info.floating_regions) == (0, 0, regions)


@pytest.mark.parametrize("shape", [(40, 40), (257, 257), (500, 500), (24, 24, 24), (65, 65, 65)])
def test_a_ball_takes_few_iterations(shape):
    size = shape[0]
    ball = sum((x - size / 2) ** 2 for x in np.ogrid[tuple(map(slice, shape))]) < size**2 / 25
    f = np.broadcast_to(np.linspace(0, 1, size), shape)
    for options in (
        {"conductivity": ~ball},
        {"conductivity": ~ball, "border": "clamp"},
        {"fixed": ball, "values": 1},
        {"fixed": ~ball},
        {"conductivity": ~ball, "absorption": 1e-3, "border": "wrap"},
    ):
        assert stencl.poisson(f, **options)[1].iterations <= 20


@pytest.mark.parametrize("batched", ["", "values", "conductivity", "fixed", "absorption"])
def test_each_batch_is_a_solve_of_its_own(batched):
    random = np.random.default_rng(1)
    shape = (2, 17, 3, 40)
    f = random.normal(size=shape) * np.array([1, 1e-30, 1e30])[:, None]
    whole = {
        "conductivity": medium("pores", shape, random),
        "fixed": random.random(shape) < 0.01,
        "values": random.normal(size=shape),
        "absorption": random.random(shape) < 0.01,
    }
    given = {name: array if name == batched else array[0, :, 0] for name, array in whole.items()}
    u, info = stencl.poisson(f, axes=(1, 3), border=("wrap", "clamp"), **given)
    parts = []
    for i, j in np.ndindex(2, 3):
        own = {**given, batched: whole[batched][i, :, j]} if batched else given
        expected, part = stencl.poisson(f[i, :, j], border=("wrap", "clamp"), **own)
        assert_array_equal(u[i, :, j], expected)
        parts.append(part)
    assert info.residual == max(part.residual for part in parts)
    assert info.floating_regions == sum(part.floating_regions for part in parts)


def spoilt(value):
    array = np.ones((3, 4, 5))
    array[1, 2, 3] = value
    return array


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"conductivity": spoilt(-1)}, r"conductivity\[1, 2, 3\] is -1"),
        ({"conductivity": spoilt(np.nan), "axes": (0, 2)}, r"conductivity\[1, 2, 3\] is nan"),
        ({"conductivity": spoilt(np.inf)[1], "axes": (1, 2)}, r"conductivity\[2, 3\] is inf"),
        ({"absorption": spoilt(-2).astype(np.int8)}, r"absorption\[1, 2, 3\] is -2"),
        ({"absorption": spoilt(np.nan)}, "absorption"),
        ({"absorption": -1}, "absorption is -1"),
        ({"absorption": np.nan}, "absorption is nan"),
        ({"fixed": spoilt(1), "values": spoilt(np.nan)}, r"values\[1, 2, 3\]"),
        ({"fixed": spoilt(1), "values": np.inf}, "values is inf"),
        ({"values": 0}, "fixed"),
        ({"conductivity": np.ones((3, 4, 6))}, "shape of conductivity"),
        ({"fixed": np.ones((4, 5))}, "fixed has 2 axes"),
        ({"fixed": spoilt(1), "values": np.ones((3, 4)), "axes": (1, 2)}, "shape of values"),
        ({"absorption": np.ones(5)}, "absorption has 1 axes"),
        ({"conductivity": spoilt(1e300), "spacing": 1e-100}, "range"),
        ({"border": "dirichlet"}, "dirichlet is constant"),
        ({"border": "Neumann"}, "neumann is clamp"),
        ({"border": "periodic"}, "periodic is wrap"),
    ],
)
def test_refused_by_name(options, message):
    out = spoilt(7)
    with pytest.raises(ValueError, match=message):
        stencl.poisson(spoilt(1), out=out, **options)
    assert_array_equal(out, spoilt(7))


def test_a_border_value_of_no_effect_gets_a_warning():
    with pytest.warns(UserWarning, match="border_value") as caught:
        stencl.poisson([1, 2], border="wrap", border_value=1)
    assert caught[0].filename == __file__


def test_float32_says_when_it_will_not_do():
    layers = np.where(np.arange(300) % 50 < 25, 1, 1e6)
    for f, options in ((np.full(100_000, -1), {}), (np.ones(300), {"conductivity": layers})):
        with pytest.raises(stencl.NotConvergedError, match="use float64"):
            stencl.poisson(f, dtype=np.float32, **options)
    with pytest.warns(UserWarning, match="use float64"):
        stencl.poisson(np.full(5000, -1), dtype=np.float32)


def test_a_solver_is_set_up_once():
    f, problem = seeded_problem(8)
    expected, cold = stencl.poisson(f, **problem)
    solver = stencl.PoissonSolver(f.shape, **problem)
    problem["conductivity"][:] = -1
    u, info = solver.solve(f)
    assert_array_equal(u, expected)
    assert info == cold

    allocations = stencl.counters().allocations
    with pytest.raises(stencl.NotConvergedError):
        solver.solve(f * np.nan)
    assert solver.solve(f, guess=u)[1].iterations == 0
    assert 0 < solver.solve(f * 1.00001, guess=u, out=u)[1].iterations < cold.iterations
    assert_array_equal(solver.solve(f)[0], expected)
    assert stencl.counters().allocations == allocations

    with pytest.raises(ValueError, match="shape of f"):
        solver.solve(f[1:])
    with pytest.raises(ValueError, match="another solve"):
        solver.solve(f, progress=lambda *_: solver.solve(f))
