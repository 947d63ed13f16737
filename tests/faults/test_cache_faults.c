/* The disk cache when drivers change and folders fail. A real compiler would fail with the folder,
 * so these use the mock drivers. */
#include "machine.h"
#include "probe.h"
#include "sandbox.h"
#include "support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static bool compiles(void)
{
    return probe_device("opencl").compiles > 0;
}

/* Has the kernel ready in the engine, with nothing in the cache. */
static void warm_up(void)
{
    assert_true(compiles());
    sandbox_clear();
}

static void change_the_driver(void)
{
    mock_device *gpu = &machine.platforms[0].devices[0];
    assert_true(compiles());
    assert_false(compiles());
    gpu->driver = "1.1";
    assert_true(compiles());
    gpu->name = "Another GPU";
    assert_true(compiles());
    gpu->divides_loosely = true; /* so its options differ */
    assert_true(compiles());
    assert_false(compiles());
    machine.refuses_binaries = true;
    assert_true(compiles());
}

static void a_binary_serves_only_its_own_device_and_driver(void **state)
{
    (void)state;
    assert_child_passes(change_the_driver);
}

static void run_as_pocl_and_as_another(void)
{
    machine.platforms[0].name = "Portable Computing Language";
    assert_true(compiles());
    assert_true(compiles());
    assert_int_equal(machine.binary_requests, 0);
    assert_int_equal(sandbox_count("*", NULL), 0);
    machine.platforms[0].name = "Another";
    assert_true(compiles());
    assert_true(machine.binary_requests > 0);
    assert_int_equal(sandbox_count("*", NULL), 1);
}

/* It would compile again to give one, and has a cache of its own. */
static void pocl_is_not_asked_for_a_binary(void **state)
{
    (void)state;
    assert_child_passes(run_as_pocl_and_as_another);
}

static void limit_files(rlim_t bytes)
{
    assert_int_equal(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes}), 0);
}

static void fill_the_disk(void)
{
    warm_up();
    limit_files(100);
    assert_true(compiles());
    assert_true(compiles());
}

static void a_full_disk_leaves_nothing_behind(void **state)
{
    (void)state;
    assert_child_passes(fill_the_disk);
    assert_int_equal(sandbox_count("*", NULL), 0);
}

static void die_while_writing(void)
{
    warm_up();
    signal(SIGXFSZ, SIG_DFL);
    limit_files(0);
    compiles();
}

static void compile_then_hit(void)
{
    assert_true(compiles());
    assert_false(compiles());
}

static void a_killed_writer_leaves_no_entry(void **state)
{
    (void)state;
    const int status = child_finish(child_start(die_while_writing));
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ);
    assert_int_equal(sandbox_count("*.part", NULL), 1);
    assert_int_equal(sandbox_count("*.stencl", NULL), 0);
    assert_child_passes(compile_then_hit);
}

static void lose_the_right_to_write(void)
{
    assert_true(compiles());
    assert_int_equal(chmod(sandbox_file("").text, 0555), 0);
    if (geteuid() == 0) /* whom no mode stops */
        assert_int_equal(seteuid(NOBODY), 0);
    assert_false(compiles());
    machine.platforms[0].devices[0].driver = "1.1";
    assert_true(compiles());
    assert_true(compiles());
}

static void a_read_only_folder_still_serves_what_it_has(void **state)
{
    (void)state;
    umask(022);
    assert_child_passes(lose_the_right_to_write);
    assert_int_equal(chmod(sandbox_file("").text, 0700), 0);
    assert_int_equal(sandbox_count("*", NULL), 1);
}

static void have_no_folder(void)
{
    warm_up();
    fclose(fopen(sandbox_file("file").text, "w"));
    setenv("STENCL_CACHE_DIR", sandbox_file("file/cache").text, 1);
    assert_true(compiles());
    assert_false(unsetenv("STENCL_CACHE_DIR") || unsetenv("XDG_CACHE_HOME") || unsetenv("HOME"));
    assert_true(compiles());
    assert_true(compiles());
}

static void no_folder_and_no_home_are_no_trouble(void **state)
{
    (void)state;
    assert_child_passes(have_no_folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SANDBOX(a_binary_serves_only_its_own_device_and_driver),
        IN_SANDBOX(pocl_is_not_asked_for_a_binary),
        IN_SANDBOX(a_full_disk_leaves_nothing_behind),
        IN_SANDBOX(a_killed_writer_leaves_no_entry),
        IN_SANDBOX(a_read_only_folder_still_serves_what_it_has),
        IN_SANDBOX(no_folder_and_no_home_are_no_trouble),
    };
    return cmocka_run_group_tests(tests, machine_reset, NULL);
}
