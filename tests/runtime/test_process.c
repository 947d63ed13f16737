/* Living in someone else's process: forks, signal handlers and locales. This process
 * starts no driver, so that each child meets one for the first time. */
#include "base/text.h"
#include "probe.h"
#include "sandbox.h"
#include "support.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static stencl_context *inherited;
static stencl_buffer *inherited_buffer;

static void meet_drivers_after_fork(void)
{
    stencl_context *context;
    int count;
    assert_fails(stencl_context_create("opencl", &context), STENCL_ERROR_DEVICE, "fork");
    assert_fails(stencl_context_create("auto", &context), STENCL_ERROR_DEVICE, "fork");
    assert_fails(stencl_device_count(&count), STENCL_ERROR_DEVICE, "fork");
    assert_ok(stencl_context_create("opencl,host", &context));
    stencl_context_release(context);
}

static void use_inherited_handles(void)
{
    char byte = 0;
    assert_fails(stencl_wait(inherited), STENCL_ERROR_DEVICE, "before a fork");
    assert_fails(stencl_buffer_write(inherited_buffer, 0, &byte, 1), STENCL_ERROR_DEVICE, "fork");
    stencl_buffer_release(inherited_buffer);
    stencl_context_release(inherited);
}

static void fork_after_each_step(void)
{
    int count;
    assert_ok(stencl_device_count(&count));
    assert_child_passes(meet_drivers_after_fork);
    assert_ok(stencl_context_create(test_selector(), &inherited));
    assert_ok(stencl_buffer_create(inherited, 1, &inherited_buffer));
    assert_ok(context_enter(inherited)); /* as another thread might have */
    assert_child_passes(use_inherited_handles);
    context_leave(inherited);
    assert_true(probe_works(inherited));
}

static void a_fork_gets_errors_and_never_hangs(void **state)
{
    (void)state;
    assert_child_passes(fork_after_each_step);
}

static void on_signal(int number)
{
    (void)number;
}

static void compile_with_handlers(void)
{
    const int handled[] = {SIGINT, SIGTERM, SIGSEGV, SIGFPE, SIGUSR2};
    for (int index = 0; index < 5; index++)
        sigaction(handled[index], &(struct sigaction){.sa_handler = on_signal}, NULL);
    signal(SIGPIPE, SIG_IGN);
    static char room[32 << 10];
    stack_t stack = {.ss_sp = room, .ss_size = sizeof room};
    assert_int_equal(sigaltstack(&stack, NULL), 0);
    struct sigaction before[SIGSYS + 1];
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, NULL, &before[number]);
    setenv("POCL_CACHE_DIR", sandbox_file("pocl").text, 1); /* so that its compiler runs */
    probe_device(test_selector());
    assert_int_equal(sigaltstack(NULL, &stack), 0);
    assert_ptr_equal(stack.ss_sp, room);
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction now;
        sigaction(number, NULL, &now);
        assert_true(now.sa_handler == before[number].sa_handler);
    }
}

static void the_application_keeps_its_signal_handlers(void **state)
{
    (void)state;
    assert_child_passes(compile_with_handlers);
}

/* Few machines have such a locale installed, so this writes one in glibc's format. */
static void use_decimal_comma(void)
{
    const struct {
        uint32_t magic, count, offsets[6];
        char point[2], thousands[1], grouping[1];
        uint32_t wide_point, wide_thousands;
        char codeset[16];
    } numeric = {0x20031114, 6, {32, 34, 35, 36, 40, 44}, ",", "", "", ',', 0, "ANSI_X3.4-1968"};
    assert_int_equal(mkdir(sandbox_file("comma").text, 0700), 0);
    FILE *file = fopen(sandbox_file("comma/LC_NUMERIC").text, "wb");
    assert_int_equal(fwrite(&numeric, sizeof numeric, 1, file), 1);
    fclose(file);
    setenv("LOCPATH", sandbox_file("").text, 1);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    assert_string_equal(localeconv()->decimal_point, ",");
}

static void work_with_decimal_comma(void)
{
    use_decimal_comma();
    const char *end;
    assert_true(os_parse_number("2.5,5", &end) == 2.5);
    assert_string_equal(end, ",5");
    assert_string_equal(number_text(2.5).text, "2.5");

    void *context;
    assert_int_equal(context_setup(&context), 0);
    const float in[3] = {1, 2, 4};
    float out[3];
    const stencl_array input = stencl_host_array(in, STENCL_FLOAT32, STENCL_SHAPE(3));
    const stencl_array output = stencl_host_array(out, STENCL_FLOAT32, STENCL_SHAPE(3));
    stencl_operator *ops[2];
    assert_ok(stencl_taps_create(context, 1, 1, (int32_t[]){0}, STENCL_VALUES(2.5), NULL, &ops[0]));
    assert_ok(stencl_point_function_create(
        context, 1, STENCL_POINT_FUNCTION(.inputs = "u", .outputs = "v", .source = "v = 2.5 * u;"),
        NULL, &ops[1]));
    for (int index = 0; index < 2; index++) {
        out[2] = 0;
        assert_ok(stencl_run(ops[index], &input, &output, NULL));
        assert_true(out[2] == 10);
    }
    assert_string_equal(localeconv()->decimal_point, ",");
}

static void a_decimal_comma_changes_nothing(void **state)
{
    (void)state;
    assert_child_passes(work_with_decimal_comma);
}

static void filter_sizes(uint64_t compiles)
{
    static float in[100 * 101];
    static float out[100 * 101];
    stencl_context *context = caching_context();
    for (int64_t rows = 1; rows <= 100; rows++) {
        const int64_t shape[] = {rows, 101 - rows};
        const stencl_array input = stencl_host_array(in, STENCL_FLOAT32, 2, shape);
        const stencl_array output = stencl_host_array(out, STENCL_FLOAT32, 2, shape);
        assert_ok(stencl_laplacian(context, &input, &output, NULL));
    }
    assert_int_equal(counters_of(context).compiles, compiles);
    assert_int_equal(counters_of(context).disk_hits, 1 - compiles);
}

static void filter_first(void)
{
    filter_sizes(1);
}

static void filter_again(void)
{
    filter_sizes(0);
}

static void a_hundred_sizes_compile_once_and_the_next_process_never(void **state)
{
    (void)state;
    assert_child_passes(filter_first);
    assert_child_passes(filter_again);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SANDBOX(a_fork_gets_errors_and_never_hangs),
        IN_SANDBOX(the_application_keeps_its_signal_handlers),
        IN_SANDBOX(a_decimal_comma_changes_nothing),
        IN_SANDBOX(a_hundred_sizes_compile_once_and_the_next_process_never),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
