"""CuPy and PyTorch arrays. Select these with `-m gpu`, or `-m torch` for tensors on the CPU."""

import importlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import stencl

gpu = pytest.mark.gpu
BUSY_CYCLES = 400_000_000  # about 0.2 s


class CuPy:
    def __init__(self):
        self.module = cupy = importlib.import_module("cupy")
        self.put, self.get = cupy.asarray, cupy.asnumpy
        self.broadcast_to = cupy.broadcast_to
        self.current_stream = cupy.cuda.get_current_stream
        self._spin = cupy.RawKernel(
            'extern "C" __global__ void spin(long long cycles)'
            "{ const long long start = clock64(); while (clock64() - start < cycles); }",
            "spin",
        )

    def new_stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def using(self, stream):
        return stream

    def keep_busy(self):
        self._spin((1,), (1,), (np.int64(BUSY_CYCLES),))

    def is_idle(self):
        return self.current_stream().done

    def bytes_taken_by(self, work):
        pool = self.module.cuda.MemoryPool()
        with self.module.cuda.using_allocator(pool.malloc):
            work()
        return pool.total_bytes()


class PyTorch:
    def __init__(self, device):
        self.module = torch = importlib.import_module("torch")
        self.put = lambda array: torch.tensor(array, device=device)
        self.get = lambda tensor: tensor.cpu().numpy()
        self.broadcast_to = torch.broadcast_to
        self.current_stream = torch.cuda.current_stream
        self.new_stream, self.using = torch.cuda.Stream, torch.cuda.stream

    def keep_busy(self):
        self.module.cuda._sleep(BUSY_CYCLES)

    def is_idle(self):
        return self.current_stream().query()

    def bytes_taken_by(self, work):
        cuda = self.module.cuda
        cuda.reset_peak_memory_stats()
        before = cuda.memory_allocated()
        work()
        return cuda.max_memory_allocated() - before


CUPY = pytest.param(CuPy, marks=gpu, id="cupy")
TORCH_GPU = pytest.param(lambda: PyTorch("cuda"), marks=gpu, id="torch-cuda")
TORCH_CPU = pytest.param(lambda: PyTorch("cpu"), marks=pytest.mark.torch, id="torch-cpu")


def frameworks(*chosen):
    return pytest.mark.parametrize("framework", chosen, indirect=True)


everywhere = frameworks(CUPY, TORCH_GPU, TORCH_CPU)
on_gpu = frameworks(CUPY, TORCH_GPU)


@pytest.fixture
def framework(request):
    return request.param()


def check(framework, function, array, **options):
    result = function(array, **options)
    assert (type(result), result.device) == (type(array), array.device)
    assert_array_equal(
        framework.get(result), function(framework.get(array), **options), strict=True
    )


@everywhere
def test_filters_give_the_hosts_bits_in_the_callers_kind(framework, noise):
    volume = framework.put(noise(9, 20, 33))
    check(framework, stencl.sobel, volume, border="wrap")
    check(framework, stencl.gradient, volume, layout="interleaved", dtype="int16")
    check(framework, stencl.laplacian, volume, sigma=1)
    check(framework, stencl.divergence, volume[:2])
    check(framework, stencl.correlate, volume[0], kernel=framework.put(noise(3, 2)))


@everywhere
def test_views(framework, noise):
    image = framework.put(noise(20, 33))
    for view in (image.T, image[3:, 1:], image[::2, ::3], image[:0], image[:1, :1]):
        check(framework, stencl.laplacian, view)
    for repeated in (image[0], image[1, 2]):
        check(framework, stencl.laplacian, framework.broadcast_to(repeated, image.shape))


@frameworks(CUPY)
def test_reversed_views(framework, noise):
    check(framework, stencl.laplacian, framework.put(noise(20, 33))[::-1, ::-2])


@everywhere
@pytest.mark.parametrize("dtype", ["bool", "uint8", "float16", "int64"])
def test_types(framework, noise, dtype):
    check(framework, stencl.laplacian, framework.put((noise(20, 33) // 30).astype(dtype)))


@everywhere
def test_out(framework, noise):
    image = noise(20, 33)
    array, out = framework.put(image), framework.put(noise(20, 33))
    assert stencl.laplacian(array, out=out, dtype=out.dtype) is out
    assert_array_equal(framework.get(out), stencl.laplacian(image))
    with pytest.raises(ValueError, match="overlaps the input"):
        stencl.laplacian(array[1:], out=array[:-1])
    with pytest.raises(TypeError, match="like the first input"):
        stencl.laplacian(array, out=image)
    with pytest.raises(TypeError, match="like the first input"):
        stencl.laplacian(image, out=out)


@everywhere
def test_poisson(framework, noise):
    f = noise(30, 31)
    array = framework.put(f)
    u, info = stencl.poisson(array, progress=lambda *_: stencl.laplacian(array))
    assert type(u) is type(array)
    assert info.converged
    assert_allclose(framework.get(u), stencl.poisson(f)[0], rtol=1e-6)


@frameworks(TORCH_GPU, TORCH_CPU)
def test_what_only_tensors_have(framework, noise):
    torch, image = framework.module, framework.put(noise(20, 33))
    expected = stencl.laplacian(image)
    assert torch.equal(stencl.laplacian(torch.complex(image, image).conj().imag), -expected)
    assert torch.equal(
        stencl.laplacian(image.bfloat16()), stencl.laplacian(image.bfloat16().float())
    )
    with pytest.raises(TypeError, match="meta"):
        stencl.laplacian(image.to("meta"))

    parameter = torch.nn.Parameter(image.clone())
    with pytest.raises(ValueError, match="requires grad"):
        stencl.laplacian(parameter)
    for mode in (torch.no_grad, torch.inference_mode):
        with mode():
            assert torch.equal(stencl.laplacian(parameter), expected)
    loss = (parameter * expected).sum()
    stencl.laplacian(image, out=expected)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@on_gpu
def test_an_array_stays_on_its_gpu(framework, noise):
    image = framework.put(noise(20, 33))
    assert stencl.laplacian(image, device="gpu").device == image.device
    for device in ("host", "opencl:gpu", "cuda:7"):
        with pytest.raises(ValueError, match="the array is on cuda:0"):
            stencl.laplacian(image, device=device)


@on_gpu
def test_point_function_in_place(framework, noise):
    add = stencl.PointFunction(
        "v = v + k * u[0,1];", inputs="u, v", outputs="v", scalars="k", border="wrap"
    )
    u, v = noise(20, 33), noise(20, 33)
    updated = framework.put(v)
    add(framework.put(u), updated, k=2, out=updated)
    assert_array_equal(framework.get(updated), v + 2 * np.roll(u, -1, axis=1))


@on_gpu
def test_no_copy(framework, noise):
    image, out = framework.put(noise(512, 512)), framework.put(noise(512, 512))
    assert framework.bytes_taken_by(lambda: stencl.laplacian(image.T, out=out.T)) == 0
    assert framework.bytes_taken_by(lambda: stencl.laplacian(image)) >= 512 * 512 * 4


@on_gpu
@pytest.mark.parametrize("stream", ["current_stream", "new_stream"])
def test_work_is_queued_in_the_current_stream(framework, noise, stream):
    """Behind a busy stream, the input is not yet made, and its memory is used again at once."""
    image = noise(512, 512)

    def pipeline(source):
        result = stencl.laplacian(source * 2)
        return source * 0 + result

    with framework.using(getattr(framework, stream)()):
        source = framework.put(image)
        pipeline(source * 3)  # compiles, and fills the allocator's cache with wrong values
        framework.current_stream().synchronize()
        framework.keep_busy()
        result = pipeline(source)
        assert not framework.is_idle(), "the call waited for the stream"
        assert_array_equal(framework.get(result), stencl.laplacian(image * 2))


@on_gpu
def test_threads_on_streams_that_come_and_go(framework, noise):
    def smooth(array):
        for _ in range(10):
            array = array + stencl.laplacian(array, sigma=1)  # through the context's scratch memory
        return array

    def in_new_streams(image):
        for _ in range(5):
            with framework.using(framework.new_stream()):
                image = framework.get(smooth(framework.put(image)))
        return image

    images = [noise(20, 100, 100) for _ in range(4)]
    with ThreadPoolExecutor(len(images)) as pool:
        for image, result in zip(images, pool.map(in_new_streams, images), strict=True):
            expected = image
            for _ in range(5):
                expected = smooth(expected)
            assert_array_equal(result, expected)


@gpu
def test_programs_are_saved_at_exit(python, tmp_path):
    script = """
        import cupy, stencl

        with cupy.cuda.Stream():
            stencl.laplacian(cupy.empty((64, 64), "f4"))
    """
    python(script, STENCL_CACHE_DIR=str(tmp_path / "cache"))
    assert any(path.is_file() for path in (tmp_path / "cache").rglob("*"))


@on_gpu
@pytest.mark.parametrize("stream", ["current_stream", "new_stream"])
def test_a_device_array_is_shared_through_dlpack(framework, noise, stream):
    """The steps are still running when the other library starts to read."""
    image = noise(2048, 2048)
    there = stencl.to_device(image, "cuda")
    expected = np.asarray(stencl.gaussian(there, 1, steps=300))
    stencl.laplacian(there)  # leaves other values in the memory that is used next
    with framework.using(getattr(framework, stream)()):
        blurred = stencl.gaussian(there, 1, steps=300)
        shared = framework.module.from_dlpack(blurred[1:, ::2])
        assert_array_equal(framework.get(shared), expected[1:, ::2])
        shared[0, 0] = -7
        framework.current_stream().synchronize()
        assert float(blurred[1, 0]) == -7
        del blurred
        stencl.laplacian(there).wait()
        assert_array_equal(framework.get(shared)[1:], expected[2:, ::2])


@everywhere
def test_fused_functions_steps_and_reductions(framework, noise):
    image = framework.put(noise(20, 33))
    check(framework, stencl.fuse(lambda a, k: a + k * stencl.laplacian(a)), image, k=0.2, steps=9)
    check(framework, stencl.fuse(lambda a: 2 * stencl.gradient(a) > 9), image)
    check(framework, stencl.PointFunction("top = u;", inputs="u", maxima="top"), image)
    assert_array_equal(stencl.to_device(image), framework.get(image), strict=True)
