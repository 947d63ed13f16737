/* STENCL_DUMP_DIR. */
#include "probe.h"
#include "sandbox.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static int setup(void **state)
{
    return sandbox_setup(state) || setenv("STENCL_DUMP_DIR", sandbox_file("new/dump").text, 1) ||
           context_setup(state);
}

static int teardown(void **state)
{
    return context_teardown(state) || sandbox_teardown(state);
}

/* The text of the one file that there is. It lasts until the next call. */
static const char *only_dump(const char *pattern)
{
    static char dumped[1 << 20];
    sandbox_path path;
    assert_int_equal(sandbox_count("new/dump/*", NULL), 1);
    assert_int_equal(sandbox_count(pattern, &path), 1);
    FILE *file = fopen(path.text, "rb");
    assert_non_null(file);
    dumped[fread(dumped, 1, sizeof dumped - 1, file)] = '\0';
    assert_true(feof(file));
    fclose(file);
    return dumped;
}

static stencl_status filter(stencl_context *context)
{
    float values[2][4][8] = {{{0}}};
    const stencl_array input = stencl_host_array(values[0], STENCL_FLOAT32, STENCL_SHAPE(4, 8));
    const stencl_array output = stencl_host_array(values[1], STENCL_FLOAT32, STENCL_SHAPE(4, 8));
    return stencl_laplacian(context, &input, &output, NULL);
}

static void a_filters_text_is_whole_and_names_its_parts(void **state)
{
    stencl_context *context = *state;
    assert_ok(filter(context));
    const char *dumped = only_dump("new/dump/*.cl");
    const char *prelude = context->device.backend->prelude;
    assert_memory_equal(dumped, prelude, strlen(prelude));
    assert_non_null(strstr(dumped, "generated/point.cl"));

    cached_program *cached;
    const program_source source = {.text = dumped};
    assert_int_equal(unsetenv("STENCL_DUMP_DIR"), 0);
    assert_ok(context_enter(context));
    const stencl_status status = programs_add(context, (hash){1, 2}, &source, &cached);
    context_leave(context);
    assert_ok(status);
}

static void a_text_that_does_not_compile_is_there_too(void **state)
{
    assert_fails(probe_build(*state, "no_such_type x;"), STENCL_ERROR_COMPILE, "no_such_type");
    assert_non_null(strstr(only_dump("new/dump/*-probe-*.cl"), "no_such_type x;"));
}

static void a_program_from_the_disk_cache_is_there_too(void **state)
{
    (void)state;
    sandbox_path dumped;
    for (int hits = 0; hits < 2; hits++) {
        assert_int_equal(probe_and_release(caching_context()).disk_hits, hits);
        assert_int_equal(sandbox_count("new/dump/*", &dumped), 1);
        assert_int_equal(remove(dumped.text), 0);
    }
}

static void a_folder_that_will_not_do_is_an_error(void **state)
{
    fclose(fopen(sandbox_file("new").text, "w"));
    assert_fails(probe_build(*state, ""), STENCL_ERROR_ARGUMENT, "STENCL_DUMP_DIR is /");
    assert_false(mkdir(sandbox_file("open").text, 0700) || chmod(sandbox_file("open").text, 0777));
    setenv("STENCL_DUMP_DIR", sandbox_file("open").text, 1);
    assert_fails(probe_build(*state, ""), STENCL_ERROR_ARGUMENT, "only you can write to");
    setenv("STENCL_DUMP_DIR", "", 1);
    assert_ok(probe_build(*state, ""));
    assert_int_equal(sandbox_count("open/*", NULL), 0);
}

static void the_host_has_no_text(void **state)
{
    (void)state;
    stencl_context *host;
    assert_ok(stencl_context_create("host", &host));
    assert_ok(filter(host));
    stencl_context_release(host);
    assert_int_equal(sandbox_count("new", NULL), 0);
}

#define DUMPING(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        DUMPING(a_filters_text_is_whole_and_names_its_parts),
        DUMPING(a_text_that_does_not_compile_is_there_too),
        DUMPING(a_program_from_the_disk_cache_is_there_too),
        DUMPING(a_folder_that_will_not_do_is_an_error),
        DUMPING(the_host_has_no_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
