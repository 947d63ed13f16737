/* Listing and choosing devices, on machines of every kind. */
#include "machine.h"
#include "probe.h"
#include "runtime/context.h"
#include "support.h"

#include <stencl/opencl.h>

#include <stdio.h>
#include <stdlib.h>

static stencl_context *none;

static stencl_device_info chosen_by(const char *selector)
{
    stencl_context *context;
    stencl_device_info info = {.struct_size = sizeof info};
    assert_ok(stencl_context_create(selector, &context));
    assert_ok(stencl_context_device(context, &info));
    stencl_context_release(context);
    return info;
}

#define assert_chooses(wanted, expected) assert_string_equal(chosen_by(wanted).selector, expected)
#define assert_unmatched(selector, words)                                                          \
    assert_fails(stencl_context_create(selector, &none), STENCL_ERROR_NO_DEVICE, words)

/* opencl:0 is a simulator, 1 a CPU, 2 an integrated GPU and 3 a discrete one. */
static int crowded_machine(void **state)
{
    machine_reset(state);
    mock_device integrated = mock_gpu("  Iris Graphics ");
    integrated.integrated = true;
    machine.platforms[0] = (mock_platform){"Oclgrind", .devices = {mock_gpu("Simulator")}};
    machine.platforms[1] = (mock_platform){.name = "Empty"};
    machine.platforms[2] = (mock_platform){.name = "Broken", .broken = true};
    machine.platforms[3] =
        (mock_platform){"Acme", .devices = {mock_cpu("Core"), integrated, mock_gpu("Radeon")}};
    machine.cuda_devices[0].name = NULL;
    return 0;
}

static void each_selector_chooses_its_device(void **state)
{
    (void)state;
    const char *const choices[][2] = {
        {"auto", "opencl:3"},
        {"gpu", "opencl:3"},
        {"cpu", "opencl:1"},
        {"host", "host"},
        {"opencl", "opencl:3"},
        {"opencl:0", "opencl:0"},
        {"opencl:gpu", "opencl:3"},
        {"OpenCL:CPU", "opencl:1"},
        {"opencl:name=IRIS g", "opencl:2"},
        {"opencl:name=oclgrind", "opencl:0"},
        {"opencl:name=acme", "opencl:3"},
        {"cuda, opencl:9 ,opencl:name=x,cpu,gpu", "opencl:1"},
    };
    for (size_t index = 0; index < sizeof choices / sizeof choices[0]; index++)
        assert_chooses(choices[index][0], choices[index][1]);
    assert_string_equal(chosen_by("opencl:2").name, "Iris Graphics");
}

static void auto_goes_down_its_list_and_never_to_a_simulator(void **state)
{
    (void)state;
    for (int left = 2; left > 0; left--) {
        machine.platforms[3].devices[left].name = NULL;
        assert_chooses("auto", left == 2 ? "opencl:2" : "opencl:1");
    }
    machine.platforms[3].name = NULL;
    assert_chooses("auto", "host");
    assert_chooses("cpu", "host");
    assert_chooses("opencl", "opencl:0");
    assert_unmatched("gpu", "opencl:0 is Simulator (other, Oclgrind)");
}

static void an_argument_beats_the_environment(void **state)
{
    (void)state;
    setenv("STENCL_DEVICE", "cpu", 1);
    assert_chooses(NULL, "opencl:1");
    assert_chooses("", "opencl:1");
    assert_chooses("auto", "opencl:3");
    setenv("STENCL_DEVICE", "opencl:7", 1);
    assert_unmatched(NULL, "STENCL_DEVICE \"opencl:7\"");
    setenv("STENCL_DEVICE", "", 1);
    assert_chooses(NULL, "opencl:3");
}

static void a_mistyped_selector_is_refused_whole(void **state)
{
    (void)state;
    const char *const mistakes[] = {"gpus",     "opencl:", "opencl:-1",         "opencl:1x",
                                    "opencl1",  "cpu,",    "opencl:name=",      "cpu,metal",
                                    "auto:cpu", " ",       "opencl:99999999999"};
    for (size_t index = 0; index < sizeof mistakes / sizeof mistakes[0]; index++)
        assert_fails(stencl_context_create(mistakes[index], &none), STENCL_ERROR_ARGUMENT,
                     mistakes[index]);
    assert_null(none);
}

static void every_listed_device_has_a_selector_of_its_own(void **state)
{
    (void)state;
    machine.platforms[3].devices[1] = mock_gpu("Radeon");
    machine.platforms[3].devices[1].memory = 12345;
    int count;
    stencl_device_info info = {.struct_size = sizeof info};
    assert_ok(stencl_device_count(&count));
    assert_int_equal(count, 5);
    for (int index = 0; index < count; index++) {
        assert_ok(stencl_device_describe(index, &info));
        assert_chooses(info.selector, info.selector);
        assert_int_equal(chosen_by(info.selector).memory == 12345, index == 2);
    }
    assert_fails(stencl_device_describe(count, &info), STENCL_ERROR_ARGUMENT, "devices is 5");
    assert_fails(stencl_device_describe(-1, &info), STENCL_ERROR_ARGUMENT, "index is -1");
}

static void a_back_end_says_why_it_has_no_device(void **state)
{
    machine_reset(state);
    assert_ok(stencl_backend_check("opencl"));
    assert_fails(stencl_backend_check("metal"), STENCL_ERROR_ARGUMENT, "metal");
    machine.platforms[0].devices[0].version = "OpenCL 1.1 old";
    machine.platforms[0].devices[1].name = NULL;
    assert_unmatched("opencl",
                     "opencl has none: Mock GPU has OpenCL 1.1 old, and stencl needs 1.2");
    machine.platforms[0] = (mock_platform){.name = "Portable Computing Language"};
    assert_fails(stencl_backend_check("opencl"), STENCL_ERROR_NO_DEVICE, "POCL_CACHE_DIR");
    machine.platforms[0].name = NULL;
    assert_unmatched("opencl", "no OpenCL driver is installed");
}

/* Of the default machine's OpenCL GPU. */
static void assert_listed_and_passed_by(const char *words)
{
    stencl_device_info info = {.struct_size = sizeof info};
    assert_ok(stencl_device_describe(0, &info));
    assert_string_equal(info.selector, "opencl:0");
    assert_non_null(strstr(info.unusable, words));
    assert_chooses("auto", "opencl:1");
    assert_chooses("opencl", "opencl:1");
    assert_chooses("opencl:0,host", "host");
    assert_unmatched("opencl:0", words);
    assert_unmatched("gpu", words);
    assert_ok(stencl_backend_check("opencl"));
}

static void a_device_that_cannot_work_is_listed_with_the_reason(void **state)
{
    machine_reset(state);
    machine.cuda_devices[0].name = NULL;
    mock_device *gpu = &machine.platforms[0].devices[0];
    gpu->embedded_extensions = "cl_khr_int64_base_atomics cl_khr_fp16";
    assert_listed_and_passed_by("no 64-bit integers");

    char extensions[5000];
    snprintf(extensions, sizeof extensions, "%4900s", "cles_khr_int64");
    gpu->embedded_extensions = extensions;
    assert_chooses("auto", "opencl:0");
    assert_string_equal(chosen_by("auto").unusable, "");

    gpu->argument_bytes = 256;
    assert_listed_and_passed_by("256 bytes of arguments");
    *gpu = mock_gpu("Mock GPU");
    gpu->other_byte_order = true;
    assert_listed_and_passed_by("byte order");

    machine.platforms[0].devices[1].argument_bytes = 512;
    assert_chooses("auto", "host");
    assert_fails(stencl_backend_check("opencl"), STENCL_ERROR_NO_DEVICE,
                 "Mock GPU is unusable: its byte order is not the host's; Mock CPU is unusable");
}

static void a_queue_on_a_device_that_cannot_work_is_refused(void **state)
{
    machine_reset(state);
    stencl_context *owner;
    struct _cl_command_queue *queue;
    assert_ok(stencl_context_create("opencl:0", &owner));
    assert_ok(stencl_opencl_context_handles(owner, NULL, NULL, &queue));
    machine.platforms[0].devices[0].other_byte_order = true;
    assert_fails(stencl_opencl_context_create(queue, &none), STENCL_ERROR_UNSUPPORTED,
                 "byte order");
    stencl_context_release(owner);
    assert_int_equal(machine.objects, 0);
}

static void only_exact_arithmetic_earns_the_same_bits_promise(void **state)
{
    machine_reset(state);
    mock_device *gpu = &machine.platforms[0].devices[0];
    for (int flaws = 0; flaws < 4; flaws++) {
        gpu->flushes_denormals = flaws & 1;
        gpu->divides_loosely = flaws & 2;
        assert_int_equal(chosen_by("opencl").same_bits, flaws == 0);
        probe_device("opencl");
        assert_int_equal(!strstr(machine.options, "correctly-rounded"), gpu->divides_loosely);
    }
}

static void llvmpipe_is_a_simulator_and_its_crashing_version_is_refused(void **state)
{
    machine_reset(state);
    machine.cuda_devices[0].name = NULL;
    machine.platforms[0] = (mock_platform){"rusticl", .devices = {mock_cpu("llvmpipe (LLVM)")}};
    machine.platforms[0].devices[0].driver = "22.3.6";
    assert_chooses("auto", "host");
    assert_unmatched("opencl", "llvmpipe (LLVM) of Mesa 22.3.6 crashes");
    machine.platforms[0].devices[0].driver = "25.0.7";
    assert_chooses("auto", "host");
    assert_int_equal(chosen_by("opencl").type, STENCL_DEVICE_OTHER);
}

static void only_intels_gpus_get_intels_quirks(void **state)
{
    machine_reset(state);
    probe_device("opencl:gpu");
    assert_null(strstr(machine.options, "-DFOR_INTEL_GPU"));
    machine.platforms[0].devices[0].vendor_id = machine.platforms[0].devices[1].vendor_id = 0x8086;
    probe_device("opencl:gpu");
    assert_non_null(strstr(machine.options, "-DFOR_INTEL_GPU"));
    probe_device("opencl:cpu");
    assert_null(strstr(machine.options, "-DFOR_INTEL_GPU"));
}

static void only_rusticl_is_spared_forced_inlining(void **state)
{
    machine_reset(state);
    probe_device("opencl");
    assert_null(strstr(machine.options, "-DRUSTICL"));
    machine.platforms[0].name = "rusticl";
    probe_device("opencl");
    assert_non_null(strstr(machine.options, "-DRUSTICL"));
}

#define CROWDED(test) cmocka_unit_test_setup(test, crowded_machine)

static void a_thread_limit_is_a_positive_number(void **state)
{
    (void)state;
    const int cpus = chosen_by("host").compute_units;
    setenv("STENCL_THREADS", "1", 1);
    assert_int_equal(chosen_by("host").compute_units, 1);
    stencl_context *context;
    assert_ok(stencl_context_create("gpu", &context));
    assert_int_equal(context->thread_limit, 1);
    stencl_context_release(context);
    setenv("STENCL_THREADS", "99999999999999999999", 1);
    assert_int_equal(chosen_by("host").compute_units, cpus);

    const char *const wrong[] = {"0", "-2", "two", "1.5", "2 ", " 2"};
    for (int index = 0; index < 6; index++) {
        setenv("STENCL_THREADS", wrong[index], 1);
        int count;
        assert_fails(stencl_device_count(&count), STENCL_ERROR_ARGUMENT, "STENCL_THREADS");
        assert_fails(stencl_context_create("host", &context), STENCL_ERROR_ARGUMENT,
                     "STENCL_THREADS");
        assert_fails(stencl_context_create("gpu", &context), STENCL_ERROR_ARGUMENT,
                     "STENCL_THREADS");
    }
    setenv("STENCL_THREADS", "", 1);
    assert_int_equal(chosen_by("host").compute_units, cpus);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(a_thread_limit_is_a_positive_number),
        CROWDED(each_selector_chooses_its_device),
        CROWDED(auto_goes_down_its_list_and_never_to_a_simulator),
        CROWDED(an_argument_beats_the_environment),
        CROWDED(a_mistyped_selector_is_refused_whole),
        CROWDED(every_listed_device_has_a_selector_of_its_own),
        cmocka_unit_test(a_back_end_says_why_it_has_no_device),
        cmocka_unit_test(a_device_that_cannot_work_is_listed_with_the_reason),
        cmocka_unit_test(a_queue_on_a_device_that_cannot_work_is_refused),
        cmocka_unit_test(only_exact_arithmetic_earns_the_same_bits_promise),
        cmocka_unit_test(llvmpipe_is_a_simulator_and_its_crashing_version_is_refused),
        cmocka_unit_test(only_intels_gpus_get_intels_quirks),
        cmocka_unit_test(only_rusticl_is_spared_forced_inlining),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
