"""`hessian`, `structure_tensor` and `frangi`."""

import dask.array as da
import numpy as np
import pytest
import SimpleITK as sitk
from numpy.testing import assert_allclose, assert_array_equal

import stencl

SPACING = (1.5, 0.8, 1.0)
OBLIQUE = np.array([2, 6, -3]) / 7
VECTORS = ("eigenvector0", "eigenvector1", "eigenvector2")


def positions(shape, spacing):
    axes = [(np.arange(n) - n // 2) * h for n, h in zip(shape, spacing, strict=True)]
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)


def tube(width):
    at = positions((25, 45, 37), SPACING)
    return np.exp(-((at**2).sum(-1) - (at @ OBLIQUE) ** 2) / (2 * width**2))


def plate(width):
    return np.exp(-((positions((25, 45, 37), SPACING) @ OBLIQUE) ** 2) / (2 * width**2))


MIDDLE = (..., 12, 22, 18)


@pytest.mark.parametrize("sigma", [None, 0.2, 1.1])
def test_a_quadratic_gives_its_matrix(sigma):
    matrix = np.array([[3, 0.5, -2], [0.5, -1, 4], [-2, 4, 0.25]])
    spacing = (1.5, -0.8, 1)
    at = positions((9, 15, 11), spacing)
    volume = ((at @ matrix) * at).sum(-1) / 2 + at @ [1, 2, 3]
    ours = stencl.hessian(volume, sigma, spacing=spacing)
    assert_allclose(ours[:, 4, 7, 5], matrix[np.triu_indices(3)], atol=1e-11)
    laplacian = stencl.laplacian(volume, sigma=sigma, spacing=spacing)
    assert_allclose(ours[[0, 3, 5]].sum(0), laplacian, atol=1e-10)


def hard_matrices(rank, dtype):
    """Random turns of spectra whose values are equal or nearly so, at every scale."""
    generator = np.random.default_rng(2)
    count = 20000
    values = generator.normal(size=(count, rank))
    nearness = generator.normal(size=(count, rank)) * 10 ** generator.uniform(-18, 0, (count, 1))
    values[::2, 1] = values[::2, 0] + nearness[::2, 1]
    values[::4] = values[::4, :1] + nearness[::4]
    values[::7, 0] = 0
    turns = np.linalg.qr(generator.normal(size=(count, rank, rank)))[0]
    turns[::5] = np.eye(rank)
    reach = 35 if dtype == np.float32 else 300
    values *= 10 ** generator.uniform(-reach, reach, (count, 1))
    values[0] = 0
    return turns @ (values[:, :, None] * turns.mT)


@pytest.mark.parametrize("rank", [2, 3])
@pytest.mark.parametrize(("dtype", "bound"), [(np.float32, 2e-6), (np.float64, 1e-14)])
def test_eigenvalues_and_vectors_agree_with_lapack(rank, dtype, bound):
    at = positions((3,) * rank, (1,) * rank)
    blocks = np.einsum("...i,nij,...j->...n", at, hard_matrices(rank, dtype), at) / 2
    centre = (..., *(1,) * rank, slice(None))
    results = ("components", "eigenvalues", *VECTORS[:rank])
    entries, values, *vectors = (
        result[centre].T.astype(float)
        for result in stencl.hessian(blocks.astype(dtype), axes=range(rank), result=results)
    )
    matrices = np.zeros((len(entries), rank, rank))
    rows, columns = np.triu_indices(rank)
    matrices[:, rows, columns] = matrices[:, columns, rows] = entries
    exact = np.linalg.eigvalsh(matrices)[:, ::-1]
    size = abs(exact).max(1, keepdims=True)
    assert (abs(values - exact) <= bound * size).all()
    assert (np.diff(values) <= 0).all()

    vectors = np.stack(vectors, axis=1)
    assert abs(vectors @ vectors.mT - np.eye(rank)).max() <= bound
    assert (abs(vectors @ matrices - exact[:, :, None] * vectors).max(2) <= bound * size).all()
    assert (np.take_along_axis(vectors, abs(vectors).argmax(2, keepdims=True), 2) > 0).all()


def test_an_oblique_tube_and_plate():
    width, sigma = 2.5, 2
    blurred = width**2 + sigma**2
    values, along = stencl.hessian(
        tube(width), sigma, spacing=SPACING, result=("eigenvalues", "eigenvector0")
    )
    assert_allclose(values[MIDDLE], np.array([0, -1, -1]) * width**2 / blurred**2, atol=3e-4)
    assert_allclose(along[MIDDLE], OBLIQUE, atol=1e-3)
    across, values = stencl.hessian(
        plate(width), sigma, spacing=SPACING, result=("eigenvector2", "eigenvalues")
    )
    assert_allclose(values[MIDDLE], [0, 0, -width / blurred**1.5], atol=4e-4)
    assert_allclose(across[MIDDLE], OBLIQUE, atol=1e-3)


def test_oblique_fibres_run_along_the_last_eigenvector():
    at = positions((25, 45, 37), SPACING)
    fibres = np.cos(at @ [3, 2, 6] / 9) + np.cos(at @ [6, -3, -2] / 9)
    along = stencl.structure_tensor(fibres, 1.5, 2.5, spacing=SPACING, result="eigenvector2")
    assert_allclose(along[MIDDLE], OBLIQUE, atol=2e-3)


@pytest.mark.parametrize("border", ["clamp", "constant", "wrap", "reflect101", "extrapolate"])
def test_the_structure_tensor_has_the_bits_of_its_parts(noise, border):
    image = noise(20, 31)
    dy, dx = stencl.gradient(image, sigma=1, border=border)
    parts = [stencl.gaussian(each, 2, border=border) for each in (dy * dy, dy * dx, dx * dx)]
    assert_array_equal(stencl.structure_tensor(image, 1, 2, border=border), parts)


def test_frangi_finds_a_tube_at_its_own_scale_and_no_plate():
    options = {"scales": (1, 1.6, 2.5, 4), "spacing": SPACING, "gamma": 0.2}
    response, scale = stencl.frangi(tube(2.5), result=("response", "scale"), **options)
    # Both curvatures, times sigma squared, are then -1/4.
    assert_allclose(response[MIDDLE], -np.expm1(-2) * -np.expm1(-0.125 / 0.08), rtol=5e-3)
    assert scale[MIDDLE] == 2.5
    assert_array_equal(scale == 0, response == 0)
    assert_array_equal(stencl.frangi(-tube(2.5), dark=True, **options), response)
    assert stencl.frangi(tube(2.5), dark=True, **options)[MIDDLE] == 0
    assert stencl.frangi(plate(2.5), **options)[MIDDLE] < 1e-3


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize("shape", [(40, 41), (14, 15, 16)])
def test_frangi_is_itks_objectness(noise, shape, dark):
    # ITK's filter takes central differences of an image that is already smooth.
    volume = stencl.gaussian(noise(*shape, dtype=np.float64), 1.5)
    scale = 0.01
    theirs = sitk.ObjectnessMeasure(
        sitk.GetImageFromArray(volume), 0.4, 0.7, 1.5, False, 1, not dark
    )
    ours = stencl.frangi(volume, scale, alpha=0.4, beta=0.7, gamma=1.5 * scale**2, dark=dark)
    assert ours.max() > 0.3
    assert_allclose(ours, sitk.GetArrayFromImage(theirs), atol=1e-7)


def test_the_default_gamma_is_half_the_greatest_strength(noise):
    image = noise(40, 41)
    image[3, 4] = np.nan
    strength = stencl.frangi(image, (1, 2), result="strength")
    expected = stencl.frangi(image, (1, 2), gamma=np.nanmax(strength) / 2)
    assert_array_equal(stencl.frangi(image, (1, 2)), expected)
    assert_array_equal(np.isnan(expected), np.isnan(stencl.gaussian(image, 2)))


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
def test_a_flat_image_gives_zero(dtype):
    for result in stencl.frangi(np.full((6, 7, 8), 9, dtype), (1, 2), result=("response", "scale")):
        assert_array_equal(result, 0)


def test_many_scales_are_the_greatest_of_each(noise):
    volume, scales = noise(6, 7, 8), np.linspace(0.5, 4, 32)
    each = np.array([stencl.frangi(volume, scale, gamma=5) for scale in scales])
    response, scale = stencl.frangi(volume, scales, gamma=5, result=("response", "scale"))
    assert_array_equal(response, each.max(0))
    assert_array_equal(scale, np.float32(scales)[each.argmax(0)] * (response > 0))


@pytest.mark.parametrize("border", ["clamp", "wrap"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("hessian", {"sigma": 1, "result": ("eigenvalues", "components"), "layout": "interleaved"}),
        ("structure_tensor", {"sigma": 0.6, "rho": 1, "result": ("components", "eigenvector2")}),
        ("frangi", {"scales": (0.7, 1.4), "result": ("response", "scale")}),
    ],
)
def test_chunks_change_no_bit(noise, name, options, border):
    volume = noise(9, 20, 21)
    function = getattr(stencl, name)
    lazy = function(da.from_array(volume, (5, 7, 11)), border=border, **options)
    for ours, whole in zip(lazy, function(volume, border=border, **options), strict=True):
        assert ours.shape == whole.shape
        assert_array_equal(ours.compute(), whole, strict=True)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("frangi", {"scales": ()}, "needs scales"),
        ("frangi", {"scales": None}, "needs scales"),
        ("frangi", {"scales": (1, 0)}, "scales has 0"),
        ("frangi", {"scales": range(1, 34)}, "scales has 33 values"),
        ("frangi", {"scales": 1, "gamma": 0}, "gamma is 0"),
        ("frangi", {"scales": 1, "alpha": np.inf}, "alpha is inf"),
        ("frangi", {"scales": 1, "axes": 0}, "2 or 3 filtered axes"),
        ("frangi", {"scales": 1, "result": ("scale", "strength")}, "strength comes alone"),
        ("frangi", {"scales": 1, "result": "magnitude"}, "result magnitude"),
        ("structure_tensor", {"rho": -1}, "rho is -1"),
        ("structure_tensor", {"rho": 1e9}, "rho is 1"),
        ("hessian", {"result": "eigenvector2"}, "on 2 axes does not have the result eigenvector2"),
        ("gradient", {"result": "eigenvalues"}, "result eigenvalues"),
        ("gradient", {"directions": [[1, 2], [2, 4]]}, "directions must be finite"),
        ("gradient", {"directions": [1, 2]}, "directions must have 2 rows"),
    ],
)
def test_a_wrong_keyword_is_named(noise, name, options, words):
    with pytest.raises(ValueError, match=words):
        getattr(stencl, name)(noise(4, 5), **options)
