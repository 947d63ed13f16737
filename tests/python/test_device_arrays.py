"""Arrays that stay on a device: stencl's own, and PyOpenCL's."""

import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import stencl

DEVICES = ["host", "opencl", pytest.param("cuda", marks=pytest.mark.gpu)]
everywhere = pytest.mark.parametrize("device", DEVICES)


def same(ours, theirs):
    assert isinstance(ours, stencl.DeviceArray)
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    assert_array_equal(np.asarray(ours), theirs, strict=True)


@everywhere
@pytest.mark.parametrize(
    ("given", "held"), [("?", "?"), ("u1", "u1"), (">i2", "i2"), ("f2", "f4"), ("i8", "f8")]
)
def test_there_and_back(noise, device, given, held):
    array = (noise(5, 6) // 30).astype(given).T
    there = stencl.to_device(array, device)
    assert there.device.backend == device
    same(there, array.astype(held))
    same(pickle.loads(pickle.dumps(there)), array.astype(held))
    assert stencl.to_device(there, there.device) is stencl.to_device(there) is there


@pytest.mark.parametrize(
    "key",
    [
        np.s_[2],
        np.s_[-1, 3, np.int64(0)],
        np.s_[1:, ::-2],
        np.s_[..., 4],
        np.s_[None, :, 2:3, ..., ::9],
        np.s_[3:1],
        np.s_[-9::-1],
        np.s_[()],
    ],
)
def test_views(noise, key):
    array = noise(4, 5, 6)
    view = stencl.to_device(array)[key]
    same(view, array[key])
    if 0 < view.ndim < 4:
        same(stencl.sobel(view), stencl.sobel(array[key]))


def test_a_sparse_view_of_a_large_array():
    array = np.arange(1 << 21, dtype=np.int32).reshape(-1, 1024)
    same(stencl.to_device(array)[::-1, 7], array[::-1, 7])


def test_wrong_indices(noise):
    array = stencl.to_device(noise(4, 5))
    for key, message in [(4, "beyond axis 0"), ((0, 0, 0), "too many"), ([1], "list")]:
        with pytest.raises(IndexError, match=message):
            array[key]


def test_every_function(noise):
    volume = noise(5, 6, 7)
    there = stencl.to_device(volume)
    function = stencl.fuse(lambda a, k: (k * stencl.gradient(a), a > 50))
    for call in [
        lambda a: stencl.gradient(a, layout="interleaved", dtype="int16"),
        lambda a: stencl.divergence(stencl.gradient(a)),
        lambda a: stencl.gradient(a[::-1])[1],
        lambda a: stencl.hessian(a, 1, result="eigenvalues"),
        lambda a: stencl.frangi(a, 1),
        lambda a: stencl.correlate(a[0], a[1, :2, :3]),
        lambda a: stencl.gaussian(a, 1, steps=5),
        lambda a: function(a, 2)[0],
        lambda a: stencl.laplacian(function(a, 2)[1]),
        lambda a: stencl.poisson(a, conductivity=a, fixed=function(a, 2)[1])[0],
        lambda a: stencl.PoissonSolver(a).solve(a)[0],
    ]:
        same(call(there), call(volume))


def test_a_reduction_stays_there_and_serves_as_a_number(noise):
    image = noise(5, 6)
    there = stencl.to_device(image)
    peak = stencl.PointFunction("top = u;", inputs="u", maxima="top")(there)
    same(peak, np.array(image.max()))
    assert float(peak) == image.max()
    same(stencl.fuse(lambda a, by: a / by)(there, by=peak), image / image.max())


def test_out_may_be_a_view(noise):
    array = noise(2, 5, 6)
    there = stencl.to_device(array)
    out = there[1]
    assert stencl.laplacian(there[0], out=out) is out
    same(there, np.stack([array[0], stencl.laplacian(array[0])]))
    with pytest.raises(ValueError, match="overlaps"):
        stencl.laplacian(there[1], out=out)


def test_arrays_stay_where_they_are(noise):
    image = noise(5, 6)
    there = stencl.to_device(image, "opencl")
    with pytest.raises(ValueError, match=f"the array is on {there.device.selector}"):
        stencl.laplacian(there, device="host")
    with pytest.raises(ValueError, match="same device"):
        stencl.laplacian(there, out=stencl.to_device(image, "host"))
    with pytest.raises(TypeError, match="like the first input"):
        stencl.laplacian(there, out=image)
    for device in (there.device, "gpu,cpu", f"opencl:name={there.device.name[:3]}"):
        same(stencl.laplacian(there, device=device), stencl.laplacian(image))
    same(stencl.to_device(there, "host"), image)


@everywhere
def test_a_chain_neither_waits_nor_allocates(noise, device):
    def chain(a):
        for _ in range(10):
            a = stencl.laplacian(a)
        return a

    image = noise(5, 6)
    expected, there = chain(image), stencl.to_device(image, device)
    chain(there).wait()
    before = stencl.counters(device)
    result = chain(there)
    after = stencl.counters(device)
    assert (after.waits, after.allocations) == (before.waits, before.allocations)
    assert after.launches == before.launches + 10
    same(result, expected)


def test_memory_is_kept_for_only_so_many_sizes():
    def allocations(sizes):
        before = stencl.counters().allocations
        for size in sizes:
            stencl.to_device(np.zeros(size))
        return stencl.counters().allocations - before

    assert allocations(range(1000, 1100)) == 100
    assert (allocations(range(1090, 1100)), allocations(range(1000, 1010))) == (0, 10)


def test_threads_never_share_a_block(noise):
    def work(image):
        there = stencl.to_device(image)
        return [np.asarray(stencl.laplacian(stencl.laplacian(there))) for _ in range(50)]

    images = [noise(30, 40) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        for image, results in zip(images, pool.map(work, images), strict=True):
            assert_array_equal(results, [stencl.laplacian(image, steps=2)] * 50)


@pytest.mark.parametrize("device", ["host", "opencl:cpu"])
def test_numpy_shares_the_memory_of_a_cpu(noise, device):
    image = noise(5, 6)
    there = stencl.laplacian(stencl.to_device(image, device))
    shared, copied = np.from_dlpack(there[::-1, 1:]), np.from_dlpack(there, copy=True)
    assert_array_equal(shared, stencl.laplacian(image)[::-1, 1:])
    shared[0, 0] = 7
    assert float(there[-1, 1]) == 7
    stencl.laplacian(stencl.to_device(2 * image, device), out=there)
    del there
    gc.collect()
    stencl.to_device(image, device)
    assert_array_equal(shared, 2 * copied[::-1, 1:])


@pytest.fixture(scope="module")
def cl():
    import pyopencl.array  # noqa: PLC0415 (the GPU tests run without it)

    return pyopencl


@pytest.fixture(scope="module")
def queue(cl):
    return cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))


def test_pyopencl_arrays_are_used_where_they_lie(cl, queue, noise):
    array = noise(2, 5, 6)
    there = cl.array.to_device(queue, array)
    result = stencl.laplacian(there[1].T)
    assert (type(result), result.queue) == (cl.array.Array, queue)
    assert_array_equal(result.get(), stencl.laplacian(array[1].T), strict=True)
    stencl.laplacian(there[0], out=there[1])
    assert_array_equal(there.get()[1], stencl.laplacian(array[0]))
    assert stencl.laplacian(cl.array.empty(queue, (0, 3), "f4")).shape == (0, 3)
    with pytest.raises(ValueError, match="same queue"):
        stencl.laplacian(there[0], out=result.with_queue(cl.CommandQueue(queue.context)))
    with pytest.raises(ValueError, match="no queue"):
        stencl.laplacian(there.with_queue(None))


@pytest.mark.parametrize("writer", ["own queue", "another"])
def test_pyopencl_work_keeps_its_order(cl, queue, noise, writer):
    image = noise(5, 6)
    there, other = cl.array.to_device(queue, 0 * image), cl.CommandQueue(queue.context)
    stencl.laplacian(there).finish()
    gate = cl.UserEvent(queue.context)
    try:
        writing = queue if writer == "own queue" else other
        written = cl.enqueue_copy(writing, there.data, image, wait_for=[gate], is_blocking=False)
        if writing is other:
            there.add_event(written)
        result = stencl.laplacian(there)
        assert result.events[0].command_execution_status != cl.command_execution_status.COMPLETE
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    assert_allclose(result.get(other), stencl.laplacian(image), rtol=0)
