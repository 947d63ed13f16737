/* Which NVRTC a GPU gets, on machines that have several. */
#include "base/integers.h"
#include "machine.h"
#include "probe.h"
#include "sandbox.h"
#include "support.h"

#include <stdlib.h>
#include <sys/stat.h>

static int setup(void **state)
{
    const char *const variables[] = {"CUDA_PATH", "CUDA_HOME", "VIRTUAL_ENV", "CONDA_PREFIX"};
    for (int index = 0; index < COUNT_OF(variables); index++)
        unsetenv(variables[index]);
    return sandbox_setup(state) || machine_reset(state);
}

static int teardown(void **state)
{
    return sandbox_teardown(state) || machine_check_empty(state);
}

/* The index of the NVRTC that compiles for the device. */
static long compiler_of(const char *selector)
{
    assert_int_equal(probe_device(selector).compiles, 1);
    return machine.compiler - machine.nvrtcs;
}

static void cuda_path_alone_is_enough(void **state)
{
    (void)state;
    machine.nvrtcs[0] = (mock_nvrtc){"/toolkit/lib64/", 13, .minor = 1};
    assert_fails(stencl_backend_check("cuda"), STENCL_ERROR_NO_DEVICE, "set CUDA_PATH");
    setenv("CUDA_PATH", "/toolkit", 1);
    assert_int_equal(compiler_of("cuda"), 0);
}

static void cuda_path_beats_the_system_even_with_an_older_version(void **state)
{
    (void)state;
    machine.nvrtcs[1] = (mock_nvrtc){"/toolkit/lib/", .major = 12};
    setenv("CUDA_PATH", "/toolkit", 1);
    assert_int_equal(compiler_of("cuda"), 1);
    setenv("CUDA_PATH", "/elsewhere", 1);
    assert_int_equal(compiler_of("cuda"), 0);
}

static void one_without_its_builtins_is_passed_by(void **state)
{
    (void)state;
    machine.nvrtcs[1] = (mock_nvrtc){"/toolkit/lib64/", 12, 8, .lacks_builtins = true};
    setenv("CUDA_PATH", "/toolkit", 1);
    assert_int_equal(compiler_of("cuda"), 0);
    machine.nvrtcs[0].lacks_builtins = true; /* in its folder: the library path has them */
    assert_int_equal(compiler_of("cuda"), 0);
    machine.nvrtcs[0].on_library_path = false;
    assert_fails(stencl_backend_check("cuda"), STENCL_ERROR_NO_DEVICE,
                 "NVRTC 12.8 has no nvrtc-builtins library");
}

/* Makes the folders on the way to a path that ends in a slash. */
static sandbox_path make_folder(const char *name)
{
    sandbox_path path = sandbox_file(name);
    for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path.text, S_IRWXU);
        *slash = '/';
    }
    return path;
}

static void environments_come_before_the_system(void **state)
{
    (void)state;
    const sandbox_path folders[] = {
        make_folder("my [env]/lib/python3.12/site-packages/nvidia/cu13/lib/"),
        make_folder("conda/lib/"),
        make_folder("conda/lib/python3.11/site-packages/nvidia/cuda_nvrtc/lib/"),
        make_folder("home/.local/lib/python3.13/site-packages/nvidia/cu13/lib/"),
    };
    const mock_nvrtc in_order[] = {
        {"/home/toolkit/lib64/", .major = 13},
        {"/python/site-packages/nvidia/cuda_nvrtc/lib/", .major = 12},
        {folders[0].text, .major = 13},
        {folders[1].text, .major = 12},
        {folders[2].text, .major = 12},
        {"/usr/lib/", 12, .on_library_path = true},
        {folders[3].text, .major = 13},
        {"/opt/cuda/lib64/", .major = 13},
    };
    memcpy(machine.nvrtcs, in_order, sizeof in_order);
    machine.own_folder = "/python/site-packages/stencl/";
    setenv("CUDA_HOME", "/home/toolkit", 1);
    setenv("VIRTUAL_ENV", sandbox_file("my [env]").text, 1);
    setenv("CONDA_PREFIX", sandbox_file("conda").text, 1);
    setenv("HOME", sandbox_file("home").text, 1);
    for (int index = 0; index < COUNT_OF(in_order); index++) {
        assert_int_equal(compiler_of("cuda"), index);
        machine.nvrtcs[index] = (mock_nvrtc){.folder = "/uninstalled/"};
    }
}

static void only_pythons_packages_are_trusted_as_neighbours(void **state)
{
    (void)state;
    machine.nvrtcs[1] = (mock_nvrtc){"/tmp/nvidia/cu13/lib/", .major = 13};
    machine.own_folder = "/tmp/stencl/";
    assert_int_equal(compiler_of("cuda"), 0);
    machine.nvrtcs[1].folder = "/python/site-packages/nvidia/cu13/lib/";
    machine.own_folder = "/python/site-packages/stencl.scripts/";
    assert_int_equal(compiler_of("cuda"), 1);
}

static void each_gpu_gets_the_newest_version_that_supports_it(void **state)
{
    (void)state;
    machine.cuda_devices[1] = mock_gpu("Volta");
    machine.cuda_devices[1].architecture = 70;
    machine.nvrtcs[1] = (mock_nvrtc){"/usr/lib/", 12, .on_library_path = true};
    assert_int_equal(compiler_of("cuda:0"), 0);
    assert_int_equal(compiler_of("cuda:1"), 1);
    assert_non_null(strstr(machine.options, "=sm_70"));
    assert_int_equal(compiler_of("cuda:0"), 0);

    machine.nvrtcs[2] = (mock_nvrtc){"/toolkit/lib64/", .major = 13};
    setenv("CUDA_PATH", "/toolkit", 1);
    assert_int_equal(compiler_of("cuda:0"), 2);
    assert_int_equal(compiler_of("cuda:1"), 1);
    machine.cuda_version = 12080;
    assert_int_equal(compiler_of("cuda:0"), 1);
}

#define SEARCH(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SEARCH(cuda_path_alone_is_enough),
        SEARCH(cuda_path_beats_the_system_even_with_an_older_version),
        SEARCH(one_without_its_builtins_is_passed_by),
        SEARCH(only_pythons_packages_are_trusted_as_neighbours),
        SEARCH(each_gpu_gets_the_newest_version_that_supports_it),
        SEARCH(environments_come_before_the_system), /* last, since it moves HOME */
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
