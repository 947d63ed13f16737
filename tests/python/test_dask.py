"""A Dask array gives the same bits as the array in one piece."""

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal

import stencl

BORDERS = ["clamp", "constant", "wrap", "symmetric", "reflect101", "extrapolate"]
KERNEL = np.arange(1.0, 37).reshape(9, 4)
# Uneven, thinner than the halo at the ends and inside, and one empty.
CHUNKS = ((1, 6, 1, 0, 2, 1), (5, 2, 6))
FILTERS = {
    "forward": lambda a, **more: stencl.gradient(a, scheme="forward", **more),
    "interleaved": lambda a, **more: stencl.gradient(a, accuracy=8, layout="interleaved", **more),
    "sobel": lambda a, **more: stencl.sobel(a, size=7, dtype="int16", scale=9, **more),
    "laplacian": lambda a, **more: stencl.laplacian(a, accuracy=4, spacing=(2, 0.3), **more),
    "wider than the array": lambda a, **more: stencl.laplacian(a, sigma=(4, 0.6), **more),
    "gaussian": lambda a, **more: stencl.gradient(a, sigma=1.1, result="magnitude", **more),
    "blur": lambda a, **more: stencl.gaussian(a, (0, 5), **more),
    "derivative": lambda a, **more: stencl.gaussian(a, 0.9, order=(1, 2), spacing=(-1, 2), **more),
    "correlate": lambda a, **more: stencl.correlate(a, KERNEL, **more),
    "separable": lambda a, **more: stencl.correlate(a, KERNEL.T[:2], separable=True, **more),
}


@pytest.fixture(autouse=True)
def _in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def check(function, array, chunks, **options):
    lazy = function(da.from_array(array, chunks=chunks), **options)
    whole = function(array, **options)
    assert isinstance(lazy, da.Array)
    assert (lazy.shape, lazy.dtype) == (whole.shape, whole.dtype)
    assert_array_equal(lazy.compute(), whole, strict=True)
    return lazy


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("border", BORDERS)
def test_every_border(noise, name, border):
    value = 3.5 * (border == "constant")
    check(FILTERS[name], noise(11, 13), CHUNKS, border=border, border_value=value)


@pytest.mark.parametrize("first", range(len(BORDERS)))
def test_volumes_with_a_batch_and_mixed_borders(noise, first):
    border = (BORDERS * 2)[first : first + 3]
    array, chunks = noise(5, 3, 6, 7, dtype=np.uint16), ((1, 4), (2, 1), (3, 1, 2), (6, 1))
    check(stencl.sobel, array, chunks, axes=(0, 2, 3), size=5, border=border)
    lazy = check(stencl.gradient, array, chunks, axes=(0, 2, 3), sigma=0.5, border=border)
    assert lazy.chunks == ((3,), *chunks)


@pytest.mark.parametrize("border", BORDERS[:3])
@pytest.mark.parametrize(
    "options", [{"scheme": "forward"}, {"scheme": "backward"}, {"accuracy": 8}]
)
def test_divergence(noise, border, options):
    check(stencl.divergence, noise(2, 11, 13), (1, *CHUNKS), border=border, **options)
    check(stencl.divergence, noise(11, 13, 2), (*CHUNKS, 2), layout="interleaved", **options)


@pytest.mark.parametrize("dtype", ["?", "f2", ">i2", "i8"])
def test_converted_types(noise, dtype):
    check(stencl.laplacian, (noise(11, 13) // 30).astype(dtype), CHUNKS)


@pytest.mark.parametrize(("shape", "chunks"), [((4, 5), -1), ((4, 5), 1), ((0, 5), 2), ((1, 2), 1)])
def test_edge_shapes(noise, shape, chunks):
    check(stencl.sobel, noise(*shape), chunks, size=7, border="wrap")


def test_results_are_lazy_and_read_each_chunk_once(noise):
    image, reads = noise(12, 12), []

    def read(block):
        reads.append(block.shape)
        return block

    source = da.from_array(image, chunks=3).map_blocks(read, meta=image[:0, :0])
    names = ("magnitude", "components")
    results = stencl.sobel(source, result=names)
    assert not reads
    for ours, whole in zip(dask.compute(*results), stencl.sobel(image, result=names), strict=True):
        assert_array_equal(ours, whole)
    assert len(reads) == 16
    results[0][:3, :3].compute()
    assert len(reads) == 16 + 4


def test_names_tell_calls_apart(noise):
    lazy = da.from_array(noise(6, 6), chunks=3)
    calls = [
        lambda: stencl.correlate(lazy, [[1]]),
        lambda: stencl.correlate(lazy, [[2]]),
        lambda: stencl.correlate(lazy, [[1]], dtype="f8"),
        lambda: stencl.correlate(lazy + 1, [[1]]),
    ]
    assert len({call().name for call in calls * 2}) == len(calls)


def test_mistakes_show_before_anything_runs(noise):
    lazy = da.from_array(noise(6, 6), chunks=3)
    with pytest.raises(ValueError, match="3, 5 or 7"):
        stencl.sobel(lazy, size=4)
    with pytest.raises(TypeError, match="complex"):
        stencl.sobel(lazy * 1j)
    for function in (stencl.sobel, stencl.to_device):
        with pytest.raises(TypeError, match="nodata="):
            function(da.from_array(np.ma.masked_less(noise(6, 6), 50), asarray=False))
    with pytest.raises(TypeError, match="takes no out"):
        stencl.sobel(lazy, out=np.empty((6, 6)))
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        stencl.sobel(lazy[lazy > 50])
    with pytest.raises(ValueError, match="6 components"):
        stencl.divergence(lazy)


def test_only_the_workers_need_the_device(noise):
    lazy = stencl.sobel(da.from_array(noise(6, 6), chunks=3), device="cuda:99")
    with pytest.raises(stencl.DeviceError, match="cuda:99"):
        lazy.compute()


def test_worker_processes(noise):
    volume, chunks = noise(11, 13, 9), (*CHUNKS, 5)
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster),
    ):
        for border in BORDERS:
            check(stencl.sobel, volume, chunks, size=5, border=border)
        check(stencl.laplacian, volume, chunks, device="opencl")
        fused = stencl.fuse(lambda a, k: a + k * stencl.laplacian(stencl.gaussian(a, 0.5)))
        check(fused, volume, chunks, k=0.1, steps=2)
        assert len(cluster.scheduler.workers) == 2
        assert cluster.scheduler.n_tasks > 100


def test_query_planning(python):
    script = """
        import dask, dask.array as da, numpy as np, stencl
        from distributed import Client, LocalCluster

        blend = stencl.fuse(lambda a, b: (a + stencl.laplacian(b, border="wrap") / 8, a))
        total = stencl.PointFunction("s = u[0,1] > 0.5;", inputs="u", sums="s")

        def results(a):
            return [
                *stencl.sobel((a * 2)[1:], result=("magnitude", "components")),
                stencl.divergence(stencl.gradient(a))[2:, 3] + 1,
                stencl.frangi(a, 1),
                *blend(a, a.T, steps=3),
                *blend(a, image),
                total(a),
                stencl.to_device(a),
            ]

        def agree():
            lazy = dask.compute(*results(da.from_array(image, chunks=(5, 7))))
            return all(map(np.array_equal, lazy, results(image)))

        if __name__ == "__main__":
            image = np.random.default_rng(0).random((12, 12))
            print(hasattr(da.ones(1), "expr"), agree())
            local = {"host": "127.0.0.1", "dashboard_address": None}
            with LocalCluster(n_workers=1, **local) as cluster, Client(cluster):
                print(agree(), cluster.scheduler.n_tasks > 50)
    """
    assert python(script, DASK_ARRAY__QUERY_PLANNING="True") == "True True\nTrue True\n"
