"""Any NumPy array goes in, and out= takes any that can hold the result."""

import re
import tracemalloc
from collections import deque
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import stencl


def expected(array):
    return ndimage.laplace(np.array(array, np.float64), mode="nearest")


def read_only(array):
    array.flags.writeable = False
    return array


def misaligned(array):
    moved = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


def field_of_records(array):
    records = np.zeros(array.shape, [("flag", np.uint8), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


WRITABLE_LAYOUTS = {
    "dense": lambda a: a,
    "transposed": lambda a: a.transpose(2, 0, 1),
    "fortran": np.asfortranarray,
    "reversed": lambda a: a[::-1, :, ::-1],
    "stepped": lambda a: a[::2, 1::3, ::-2],
    "new axis": lambda a: a[:, None, 0],
    "one element": lambda a: a[:1, :1, :1],
    "misaligned": misaligned,
    "field": field_of_records,
    "big-endian": lambda a: a.astype(">f4"),
    "big-endian stepped": lambda a: a.astype(">f4")[:, ::2],
    "empty": lambda a: a[:, :0],
}
LAYOUTS = WRITABLE_LAYOUTS | {
    "read-only": read_only,
    "broadcast row": lambda a: np.broadcast_to(a[0, 0], a.shape),
    "broadcast column": lambda a: np.broadcast_to(a[:, :1, :1], a.shape),
    "broadcast element": lambda a: np.broadcast_to(a[0, 0, 0:1], a.shape),
    "broadcast element, one plane": lambda a: np.broadcast_to(a[0, 0, 0:1], (6, 1, 9)),
    "windows": lambda a: np.lib.stride_tricks.sliding_window_view(a[0], 3, axis=1),
    "list": lambda a: a.tolist(),
    "memoryview": memoryview,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_input_layout(noise, layout):
    array = LAYOUTS[layout](noise(6, 7, 9))
    result = stencl.laplacian(array)
    assert type(result) is np.ndarray
    assert result.shape == np.shape(array)
    assert_allclose(result, expected(array), atol=1e-3)


@pytest.mark.parametrize("layout", ["reversed", "misaligned", "broadcast element"])
def test_opencl_gives_the_same_bits(noise, layout):
    array = LAYOUTS[layout](noise(6, 7, 9))
    assert_array_equal(stencl.laplacian(array, device="opencl"), stencl.laplacian(array))


@pytest.mark.parametrize("layout", WRITABLE_LAYOUTS)
def test_output_layout(noise, layout):
    out = WRITABLE_LAYOUTS[layout](np.full((6, 7, 9), np.nan, np.float32))
    array = noise(*out.shape)
    assert stencl.laplacian(array, out=out) is out
    assert_array_equal(out, stencl.laplacian(array))


@pytest.mark.parametrize(
    ("dtype", "result_dtype"),
    [(name, np.float32) for name in ("?", "u1", "i1", "u2", "i2", ">i2", "f2", ">f2", "f4")]
    + [(name, np.float64) for name in ("u4", "i4", ">u4", "u8", "i8", ">i8", "q", "f8", ">f8")],
)
def test_input_type(noise, dtype, result_dtype):
    array = (noise(6, 7) // 30).astype(dtype)
    assert_array_equal(stencl.laplacian(array), expected(array).astype(result_dtype), strict=True)


def test_wide_integers_keep_their_values():
    array = np.array([0, 2**40 + 1, 0])
    assert stencl.laplacian(array)[1] == -(2**41) - 2


def test_a_broadcast_bool_is_read_as_one_element():
    array = np.broadcast_to(np.array([True, False, False])[:1], (40, 50))
    assert_array_equal(stencl.laplacian(array, border="constant")[1], [-1] + [0] * 48 + [-1])


def test_memory_mapped_in_and_out(noise, tmp_path):
    array = noise(20, 30)
    np.save(tmp_path / "in.npy", array)
    out = np.lib.format.open_memmap(tmp_path / "out.npy", "w+", np.float32, array.shape)
    assert stencl.sobel(np.load(tmp_path / "in.npy", mmap_mode="r"), out=out) is out
    out.flush()
    assert_array_equal(np.load(tmp_path / "out.npy"), stencl.sobel(array))


def test_empty_arrays_keep_their_form():
    assert stencl.gradient(np.empty((0, 5), np.int64)).shape == (2, 0, 5)
    assert stencl.divergence(np.empty((2, 3, 0), np.uint8)).shape == (3, 0)


@pytest.mark.parametrize(
    "layout",
    ["dense", "transposed", "reversed", "stepped", "misaligned", "read-only", "broadcast row"],
)
@pytest.mark.parametrize("dtype", [np.float32, np.bool_])
def test_no_copy(noise, layout, dtype):
    array = LAYOUTS[layout](noise(100, 100, 100, dtype=dtype))
    out = stencl.laplacian(array)
    tracemalloc.start()
    stencl.laplacian(array, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < array.nbytes / 10


def test_results_lie_in_memory_as_the_input_does(noise):
    volume = noise(40, 50, 60)
    assert stencl.gradient(volume).flags.c_contiguous
    assert stencl.gradient(volume, layout="interleaved").flags.c_contiguous
    assert stencl.sobel(np.broadcast_to(volume[0], volume.shape)).flags.c_contiguous
    assert stencl.sobel(volume.T).flags.f_contiguous
    components = stencl.gradient(volume.T)
    assert components[1].flags.f_contiguous
    assert_array_equal(components, stencl.gradient(volume.T.copy()))
    assert stencl.divergence(components).flags.f_contiguous


def test_integer_output_is_rounded_and_saturated():
    array = np.array([0.5, 1.5, 2.5, -9, 300, np.nan])
    assert_array_equal(stencl.correlate(array, [1], dtype=np.uint8), [0, 2, 2, 0, 255, 0])


def repeated(value):
    return np.lib.stride_tricks.as_strided(np.array([value], np.float32), (4, 5), (0, 0))


@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        (np.full((4, 6), 7, ">f4"), ValueError, r"shape \(4, 5\), not \(4, 6\)"),
        (np.full(20, 7.0), ValueError, r"not \(20,\)"),
        (np.full((4, 5), 7, np.int64), TypeError, "int64"),
        (np.full((4, 5), 7, np.float16), TypeError, "float16"),
        (read_only(np.full((4, 5), 7.0)), ValueError, "read-only"),
        (repeated(7), ValueError, "overlaps itself"),
        (repeated(7)[:, :1], ValueError, "shape"),
        ((np.full((4, 5), 7.0),) * 2, ValueError, "one array for each result"),
        ([[7.0] * 5], TypeError, "must be a NumPy array"),
    ],
)
def test_a_refused_output_is_untouched(noise, out, error, message):
    with pytest.raises(error, match=message):
        stencl.laplacian(noise(4, 5), out=out)
    assert_array_equal(out, 7)


def test_output_and_dtype_must_agree(noise):
    with pytest.raises(TypeError, match="out has the type float32, but dtype is int16"):
        stencl.laplacian(noise(4, 5), out=noise(4, 5), dtype=np.int16)


def test_overlap_is_refused_but_interleaving_is_not(noise):
    array = noise(8, 10)
    before = array.copy()
    for source, out in [(array, array), (array[1:], array[:-1]), (array, array[::-1])]:
        with pytest.raises(ValueError, match="overlaps the input"):
            stencl.laplacian(source, out=out)
    assert_array_equal(array, before)
    stencl.laplacian(array[:, ::2], out=array[:, 1::2])
    assert_array_equal(array[:, 1::2], stencl.laplacian(before[:, ::2]))


class OnAnotherGpu:
    def __dlpack_device__(self):
        return 2, 0


@pytest.mark.parametrize(
    ("array", "error", "message"),
    [
        (np.zeros(3, complex), TypeError, "complex128"),
        (np.zeros(3, "M8[s]"), TypeError, "datetime"),
        ("a.png", TypeError, "not the name 'a.png': read the file first"),
        (Path("a.png"), TypeError, "not the name 'a.png'"),
        (["a.png", "b.png"], TypeError, "not the name 'a.png'"),
        ([np.eye(2), None], TypeError, "is None"),
        (None, TypeError, "is None, as cv2.imread gives"),
        (object(), TypeError, "object"),
        (np.ma.masked_equal([1, 2, 3], 2), TypeError, "missing=.*nodata="),
        ([[np.ma.masked_equal([1, 2, 3], 2)]], TypeError, "mask"),
        (deque([np.ma.masked_equal([1, 2, 3], 2)]), TypeError, "mask"),
        ([1.0, np.ma.masked], TypeError, "mask"),
        (OnAnotherGpu(), TypeError, "from_dlpack"),
        (np.float32(1), ValueError, "0 axes"),
        (np.zeros((1,) * 4), ValueError, "choose them with axes"),
        (np.zeros((1,) * 9), ValueError, "9 axes"),
    ],
)
def test_refused_input(array, error, message):
    with pytest.raises(error, match=message):
        stencl.laplacian(array)


def test_the_advice_on_masks_works():
    a = np.ma.masked_equal(np.array([0, 2, 99, 6, 8], np.uint8), 99)
    with pytest.raises(TypeError) as raised:
        stencl.gradient(a)
    advice = re.findall(r"(a\.\S+) with ([^,]+),", str(raised.value))
    assert len(advice) == 2
    for array, keyword in advice:
        names = {"stencl": stencl, "numpy": np, "a": a, "V": 255}
        slopes = eval(f"stencl.gradient({array}, {keyword}, border='extrapolate')", names)
        assert_array_equal(slopes, [[2, 2, np.nan, 2, 2]])


def test_wrong_shapes_of_components_name_the_layout(noise):
    image = noise(8, 9)
    with pytest.raises(ValueError, match=r"shape \(2, 8, 9\), not \(8, 9\).*layout"):
        stencl.gradient(image, out=np.empty_like(image))
    with pytest.raises(ValueError, match=r'\(8, 9, 2\).*layout="interleaved".*\(2, 8, 9\)'):
        stencl.divergence(noise(8, 9, 2))
    with pytest.raises(ValueError, match=r'\(2, 8, 9\).*layout="planar".*\(8, 9, 2\)'):
        stencl.divergence(noise(2, 8, 9), layout="interleaved")


def test_a_whole_float_serves_as_an_integer(noise):
    # These options are new to the process, so nothing that was kept for an integer serves them.
    image = noise(8, 9)
    first = stencl.sobel(image, size=5.0, axes=(0.0, 1.0), scale=7.25)
    assert_array_equal(first, stencl.sobel(image, size=5, scale=7.25))
