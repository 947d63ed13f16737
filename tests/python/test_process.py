"""Threads, signals, fork and exit."""

import gc
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import stencl


def test_threads_share_a_context(noise):
    images = [noise(30 + index, 40) for index in range(8)]

    def work(image):
        return [stencl.laplacian(image, scale=scale) for scale in range(1, 100)][-1]

    with ThreadPoolExecutor(8) as pool:
        for image, result in zip(images, pool.map(work, images), strict=True):
            assert_array_equal(result, stencl.laplacian(image, scale=99))


@pytest.mark.parametrize("work", [stencl.sobel, stencl.poisson])
def test_the_gil_is_released(noise, work):
    image = noise(500, 500, dtype=np.float64)
    out = np.empty_like(image)
    work(image, out=out)
    go = threading.Event()
    other = threading.Thread(target=go.wait)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so the other thread runs only if this one lets go
    try:
        other.start()
        go.set()
        for _ in range(1000):
            if other.is_alive():
                work(image, out=out)
        assert not other.is_alive()
    finally:
        sys.setswitchinterval(interval)


def test_calls_keep_nothing(noise):
    image, out = noise(4, 5), noise(4, 5)

    def calls():
        for _ in range(300):
            stencl.sobel(image, out=out)
            stencl.poisson(image, progress=max)
            with pytest.raises(ValueError, match="overlaps"):
                stencl.sobel(image, out=image)
        gc.collect()
        return sys.getallocatedblocks(), sys.getrefcount(image), sys.getrefcount(out)

    first, second = calls(), calls()
    assert second[0] - first[0] < 100
    assert second[1:] == first[1:]


def test_ctrl_c_ends_a_solve(python):
    printed = python("""
        import signal, numpy as np, stencl

        # The solve takes thousands of iterations. Interrupted, it leaves a large residual.
        f, u = np.ones((1500, 1500)), np.zeros((1500, 1500))
        signal.signal(signal.SIGVTALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.3)
        try:
            stencl.poisson(f, preconditioner="none", out=u)
        except KeyboardInterrupt:
            print(u.any(), abs(stencl.laplacian(u, border="constant") - f).max() > 0.1)
    """)
    assert printed == "True True\n"


def test_ctrl_c_ends_a_long_filter(python):
    printed = python("""
        import os, signal, threading, time, numpy as np, stencl

        image, kernel = np.ones((16000, 4000), np.float32), np.ones((63, 63))
        out = np.zeros_like(image)

        def interrupt_once_begun():
            while not out[0, 0]:
                time.sleep(0.001)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt_once_begun).start()
        try:
            stencl.correlate(image, kernel, out=out)
        except KeyboardInterrupt:
            launches = stencl.counters().launches
            again = stencl.correlate(image[:9, :9], kernel)
            print(out[0, 0], out[-1, -1], again[0, 0], stencl.counters().launches - launches)
    """)
    assert printed == "3969.0 0.0 3969.0 1\n"


def test_ctrl_c_does_not_wait_for_a_compiler(python, tmp_path):
    script = """
        import os, signal, threading, time, stencl

        def interrupt_once_compiling():
            while not any(thread.name == "stencl" for thread in threading.enumerate()):
                time.sleep(0.001)
            time.sleep(0.05)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt_once_compiling).start()
        try:
            stencl.laplacian([0.0, 1.0, 0.0], device="opencl")
        except KeyboardInterrupt:
            print(any(thread.name == "stencl" for thread in threading.enumerate()))
        print(stencl.laplacian([0.0, 1.0, 0.0], device="opencl"))
    """
    caches = {"STENCL_CACHE_DIR": "", "POCL_CACHE_DIR": str(tmp_path), "CUDA_CACHE_DISABLE": "1"}
    assert python(script, **caches) == "True\n[ 1. -2.  1.]\n"


def test_a_forked_child_makes_its_own_contexts(python):
    printed = python("""
        import os, numpy as np, stencl

        image = np.eye(600, dtype=np.float32)
        expected = stencl.sobel(image, device="host")
        stencl.sobel(image[:0], device="opencl")
        if os.fork() == 0:
            print((stencl.sobel(image, device="host") == expected).all())
            try:
                stencl.sobel(image, device="opencl")
            except stencl.DeviceError as error:
                print("spawn" in str(error))
        else:
            print(os.wait()[1], (stencl.sobel(image, device="host") == expected).all())
    """)
    assert printed == "True\nTrue\n0 True\n"


def test_after_a_fork_the_default_device_is_host(python):
    script = """
        import multiprocessing, stencl

        def slope(factor):
            return float(stencl.gradient([0.0, factor, 2 * factor])[0, 1])

        slope(1)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(slope, [2, 3]))
    """
    assert python(script, STENCL_DEVICE="") == "[2.0, 3.0]\n"


def test_auto_leaves_small_calls_to_host_and_a_named_device_does_not(python):
    script = """
        import numpy as np, stencl

        cpu = next(device for device in stencl.devices() if device.type == "cpu")
        image = np.eye(20, dtype=np.float32)
        same = stencl.sobel(image, device="auto") == stencl.sobel(image, device=cpu)
        stencl.poisson(image, device="auto")
        auto, named = stencl.counters("auto"), stencl.counters(cpu)
        print(same.all(), auto.host_calls, auto.compiles, named.host_calls, named.compiles)
    """
    if any(device.type == "gpu" for device in stencl.devices()):
        pytest.skip("auto chooses the GPU here")
    assert python(script, STENCL_CACHE_DIR="") == "True 2 0 0 1\n"


@pytest.mark.parametrize("limit", [1, 2])
def test_threads_can_be_limited(python, limit):
    script = """
        import os, numpy as np, stencl

        before = len(os.listdir("/proc/self/task"))
        stencl.sobel(np.ones((2000, 2000), np.float32))
        print(1 + len(os.listdir("/proc/self/task")) - before)
    """
    assert int(python(script, STENCL_THREADS=str(limit))) == min(
        limit, stencl.devices()[-1].compute_units
    )


def test_exit_with_work_under_way_and_to_come(python):
    printed = python("""
        import atexit, threading, numpy as np

        atexit.register(lambda: print(stencl.laplacian([0, 1, 0])))  # runs after stencl's own
        import stencl

        def forever(work):
            while True:
                work(np.ones((300, 300)))
                started.release()

        started = threading.Semaphore(0)
        for work in (stencl.sobel, stencl.poisson):
            threading.Thread(target=forever, args=[work], daemon=True).start()
            started.acquire()
    """)
    assert printed == "[ 1. -2.  1.]\n"


def test_import_brings_in_only_numpy(python):
    printed = python("""
        import sys, stencl

        stencl.sobel([1, 2, 3])
        print({"dask", "cupy", "torch", "scipy"} & set(sys.modules))
        print("libOpenCL" in open("/proc/self/maps").read())
    """)
    assert printed == "set()\nFalse\n"
