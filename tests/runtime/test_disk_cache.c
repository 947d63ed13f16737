/* The disk cache: its entries alone, and between processes on a real driver. This process starts no
 * driver, so that its children can. */
#include "probe.h"
#include "runtime/disk_cache.h"
#include "sandbox.h"
#include "support.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define ENTRIES "*.stencl"

static const char binary[] = "some forty bytes that stand for a program";
static const hash key = {1, 2};

static bool is_hit(hash wanted)
{
    size_t size = 0;
    void *loaded = disk_cache_load(wanted, &size);
    if (loaded) {
        assert_int_equal(size, sizeof binary);
        assert_memory_equal(loaded, binary, size);
    }
    const bool hit = loaded != NULL;
    free(loaded);
    return hit;
}

static sandbox_path only_entry(off_t *size)
{
    sandbox_path path;
    struct stat facts;
    assert_int_equal(sandbox_count(ENTRIES, &path), 1);
    assert_int_equal(stat(path.text, &facts), 0);
    *size = facts.st_size;
    return path;
}

static void flip(const char *path, off_t bit)
{
    const int file = open(path, O_RDWR);
    unsigned char byte = 0;
    assert_int_equal(pread(file, &byte, 1, bit / 8), 1);
    byte ^= 1 << bit % 8;
    assert_int_equal(pwrite(file, &byte, 1, bit / 8), 1);
    close(file);
}

static void any_flip_or_change_of_length_is_a_miss(void **state)
{
    (void)state;
    off_t size;
    disk_cache_store(key, binary, sizeof binary);
    const sandbox_path entry = only_entry(&size);
    for (off_t bit = 0; bit < 8 * size; bit++) {
        flip(entry.text, bit);
        assert_false(is_hit(key));
        flip(entry.text, bit);
    }
    for (off_t length = 0; length < 2 * size; length++) {
        disk_cache_store(key, binary, sizeof binary);
        assert_int_equal(truncate(entry.text, length), 0);
        assert_int_equal(is_hit(key), length == size);
    }
}

static void an_entry_under_another_name_is_a_miss(void **state)
{
    (void)state;
    off_t size;
    disk_cache_store(key, binary, sizeof binary);
    assert_int_equal(rename(only_entry(&size).text,
                            sandbox_file("00000000000000020000000000000003.stencl").text),
                     0);
    assert_false(is_hit((hash){3, 2}));
}

static void what_others_can_write_is_not_trusted(void **state)
{
    (void)state;
    off_t size;
    disk_cache_store(key, binary, sizeof binary);
    const mode_t modes[] = {0770, 0707, 01777};
    for (int index = 0; index < 3; index++) {
        assert_int_equal(chmod(sandbox_file("").text, modes[index]), 0);
        assert_false(is_hit(key));
        disk_cache_store((hash){5, 5}, binary, sizeof binary);
        assert_int_equal(sandbox_count("*", NULL), 1);
    }
    assert_int_equal(chmod(sandbox_file("").text, 0755), 0);
    assert_true(is_hit(key));
    assert_int_equal(chmod(only_entry(&size).text, 0666), 0);
    assert_false(is_hit(key));
}

static void make_file(const char *name, off_t size, int hours_old)
{
    const int file = open(sandbox_file(name).text, O_WRONLY | O_CREAT, 0600);
    const struct timespec then = {.tv_sec = time(NULL) - (time_t)3600 * hours_old};
    assert_int_equal(ftruncate(file, size), 0);
    assert_int_equal(futimens(file, (struct timespec[]){then, then}), 0);
    close(file);
}

static void the_cap_evicts_what_was_used_longest_ago(void **state)
{
    (void)state;
    off_t size;
    disk_cache_store(key, binary, sizeof binary);
    const sandbox_path used = only_entry(&size);
    make_file(strrchr(used.text, '/') + 1, size, 9);
    assert_true(is_hit(key));
    make_file("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.stencl", DISK_CACHE_CAP / 2, 3);
    make_file("bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb.stencl", DISK_CACHE_CAP / 2, 2);
    make_file("cccccccccccccccccccccccccccccccc.stencl.1-0.part", 1, 2);
    make_file("dddddddddddddddddddddddddddddddd.stencl.1-0.part", 1, 0);
    make_file("thesis.stencl", DISK_CACHE_CAP, 9);
    disk_cache_store((hash){5, 5}, binary, sizeof binary);
    assert_int_equal(sandbox_count("[ac]*", NULL), 0);
    assert_int_equal(sandbox_count("[bdt]*", NULL), 3);
    assert_true(is_hit(key) && is_hit((hash){5, 5}));
}

static void find_the_folder(void)
{
    setenv("HOME", sandbox_file("home").text, 1);
    setenv("XDG_CACHE_HOME", sandbox_file("xdg").text, 1);
    setenv("STENCL_CACHE_DIR", "", 1);
    disk_cache_store(key, binary, sizeof binary);
    assert_int_equal(sandbox_count("*", NULL), 0);
    unsetenv("STENCL_CACHE_DIR");
    disk_cache_store(key, binary, sizeof binary);
    assert_int_equal(sandbox_count("xdg/stencl/" ENTRIES, NULL), 1);
    unsetenv("XDG_CACHE_HOME");
    disk_cache_store(key, binary, sizeof binary);
    assert_int_equal(sandbox_count("home/.cache/stencl/" ENTRIES, NULL), 1);
    unsetenv("HOME");
    assert_false(disk_cache_usable());
}

static void the_environment_places_the_folder(void **state)
{
    (void)state;
    assert_child_passes(find_the_folder);
}

static void expect_compile(void)
{
    const stencl_counters counters = probe_and_release(caching_context());
    assert_true(counters.compiles == 1 && counters.disk_hits == 0);
}

static void expect_hit(void)
{
    const stencl_counters counters = probe_and_release(caching_context());
    assert_true(counters.compiles == 0 && counters.disk_hits == 1);
}

static void a_damaged_entry_is_compiled_again_and_replaced(void **state)
{
    (void)state;
    off_t size;
    assert_child_passes(expect_compile);
    assert_child_passes(expect_hit);
    const sandbox_path entry = only_entry(&size);
    assert_int_equal(truncate(entry.text, size / 2), 0);
    assert_child_passes(expect_compile);
    flip(entry.text, 4 * size);
    assert_child_passes(expect_compile);
    assert_child_passes(expect_hit);
}

static void run_probe(void)
{
    probe_and_release(caching_context());
}

static void eight_processes_race_on_an_empty_cache(void **state)
{
    (void)state;
    pid_t children[8];
    for (int index = 0; index < 8; index++)
        children[index] = child_start(run_probe);
    for (int index = 0; index < 8; index++)
        assert_int_equal(child_finish(children[index]), 0);
    assert_int_equal(sandbox_count("*", NULL), 1);
    assert_child_passes(expect_hit);
}

static void launch_then_wait(void)
{
    stencl_context *context = caching_context();
    stencl_buffer *buffer;
    cached_program *cached;
    assert_ok(stencl_buffer_create(context, PROBE_BYTES, &buffer));
    assert_ok(context_enter(context));
    assert_ok(probe_program(context, "", &cached));
    context_leave(context);
    assert_ok(stencl_wait(context));
    assert_ok(probe_add(buffer, 0));
    assert_int_equal(sandbox_count(ENTRIES, NULL), 0);
    assert_ok(stencl_wait(context));
    assert_int_equal(sandbox_count(ENTRIES, NULL), 1);
}

static void an_entry_is_saved_at_the_wait_after_its_first_launch(void **state)
{
    (void)state;
    assert_child_passes(launch_then_wait);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SANDBOX(any_flip_or_change_of_length_is_a_miss),
        IN_SANDBOX(an_entry_under_another_name_is_a_miss),
        IN_SANDBOX(what_others_can_write_is_not_trusted),
        IN_SANDBOX(the_cap_evicts_what_was_used_longest_ago),
        IN_SANDBOX(the_environment_places_the_folder),
        IN_SANDBOX(a_damaged_entry_is_compiled_again_and_replaced),
        IN_SANDBOX(eight_processes_race_on_an_empty_cache),
        IN_SANDBOX(an_entry_is_saved_at_the_wait_after_its_first_launch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
