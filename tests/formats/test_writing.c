/* A write that fails leaves older files whole, and nothing else behind. */
#include "files.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const paths[] = {"a.npy", "a.raw",    "a.mha", "b.mhd", "c.nhdr",
                                    "a.nii", "a.nii.gz", "a.png", "a.tif"};

static void assert_text(const char *path, const char *expected)
{
    size_t size;
    char *text = get_file(path, &size);
    assert_string_equal(text, expected);
    free(text);
}

static void assert_only_old_file(const char *path)
{
    assert_int_equal(count_files(), 1);
    assert_text(path, "old");
    assert_int_equal(remove(path), 0);
}

static void an_unfinished_file_is_not_committed(void **state)
{
    (void)state;
    const image_info info = make_info("2x2:uint8", 2);
    for (size_t i = 0; i < COUNT(paths); i++) {
        if (!is_built(paths[i]))
            continue;
        PUT(paths[i], "old");
        image_writer *writer = image_create(paths[i], &info);
        assert_done(writer && image_write(writer, 0, 4, "abcd"));
        assert_false(image_write(writer, 5, 1, "e"));
        assert_false(image_commit(writer));
        assert_message(paths[i], "only 4 of 8");
        assert_only_old_file(paths[i]);
    }
}

/* A limit on the size of files stands in for a full disk. */
static void a_full_disk_loses_nothing(void **state)
{
    (void)state;
    static unsigned char noise[1 << 18];
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (unsigned char)(i * i * 2654435761U >> 20);
    const image_info info = make_info("512x512:uint8", 1);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    (void)signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < COUNT(paths); i++) {
        if (!is_built(paths[i]))
            continue;
        PUT(paths[i], "old");
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max}), 0);
        image_writer *writer = image_create(paths[i], &info);
        const bool written = writer && image_write(writer, 0, sizeof noise, noise);
        const bool committed = written && image_commit(writer);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
        image_discard(written ? NULL : writer);
        assert_false(committed);
        assert_message(paths[i], "cannot write");
        assert_only_old_file(paths[i]);
    }
}

static void on_interrupt(int number)
{
    image_remove_unfinished(); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
    _exit(number);
}

static void a_signal_handler_can_clean_up(void **state)
{
    (void)state;
    const image_info info = make_info("2x2:uint8", 1);
    PUT("a.mhd", "old");
    const pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGINT, on_interrupt);
        if (image_create("a.mhd", &info) && image_create("b.npy", &info) && count_files() == 4)
            (void)raise(SIGINT);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(WEXITSTATUS(status), SIGINT);
    assert_only_old_file("a.mhd");
}

static void the_input_can_be_written_over(void **state)
{
    (void)state;
    const image_info info = make_info("2x2:uint8", 1);
    write_pattern("a.mhd", &info, 4);
    image_reader *reader = open_file("a.mhd");
    image_writer *writer = image_create("a.mhd", &info);
    assert_done(writer && image_write(writer, 0, 4, "abcd"));
    double *values = read_values(reader);
    assert_close(values[3], pattern_value(3));
    free(values);
    assert_done(image_commit(writer));
    image_close(reader);
    assert_int_equal(count_files(), 2);
    assert_text("a.raw", "abcd");
}

static void the_data_of_something_else_is_not_replaced(void **state)
{
    (void)state;
    const image_info info = make_info("2x2:uint8", 1);
    PUT("a.raw", "old");
    for (int again = 0; again < 2; again++) {
        write_pattern("a.nhdr", &info, 4);
        assert_int_equal(describe_file("a.nhdr").shape[0], 2);
        assert_int_equal(count_files(), 3);
    }
    assert_text("a.raw", "old");
    assert_true(image_has_data_in("a.nhdr", "./a.nhdr.raw"));
    assert_false(image_has_data_in("a.nhdr", "a.raw"));
    PUT("a.mhd.raw", "old");
    assert_null(image_create("a.mhd", &info));
    assert_message("a.mhd", "a.mhd.raw");
}

static void a_pair_is_replaced_whole_or_not_at_all(void **state)
{
    (void)state;
    const image_info info = make_info("2x2:uint8", 1);
    write_pattern("a.mhd", &info, 4);
    PUT("a.raw", "data");
    image_writer *writer = image_create("a.mhd", &info);
    assert_done(writer && image_write(writer, 0, 4, "abcd"));
    assert_int_equal(remove("a.mhd") || mkdir("a.mhd", 0700), 0);
    assert_false(image_commit(writer));
    assert_int_equal(count_files(), 2);
    assert_text("a.raw", "data");
}

static void the_name_of_a_data_file_stays_a_name(void **state)
{
    (void)state;
    static const char *const names[] = {"a\nsizes: 9.nhdr", "%d 1 2.mhd", " a.mhd", "LIST x.nhdr"};
    const image_info info = make_info("2x3:uint8", 1);
    for (size_t i = 0; i < 2 * COUNT(names); i++) {
        write_pattern(names[i / 2], &info, 6);
        assert_int_equal(describe_file(names[i / 2]).shape[1], 3);
    }
    assert_int_equal(count_files(), 2 * COUNT(names));
}

static void links_and_permissions_are_kept(void **state)
{
    (void)state;
    const image_info info = make_info("2x2:uint8", 1);
    PUT("real.npy", "old");
    assert_int_equal(chmod("real.npy", 0600) || symlink("real.npy", "link.npy"), 0);
    write_pattern("link.npy", &info, 4);
    struct stat status;
    assert_int_equal(stat("real.npy", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_int_equal(describe_file("real.npy").ndim, 2);
}

static void what_cannot_be_written_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"a.jpg", "2x2:uint8", "JPEG is read but not written"},
        {"a.bmp", "2x2:uint8", "unknown format"},
        {"gone/a.npy", "2x2:uint8", "cannot create"},
        {"folder.npy", "2x2:uint8", "folder"},
        {"a.png", "2x2:float32", "not float32"},
        {"a.png", "2x2x2:uint8", "one 2D picture"},
        {"a.nii", "2x2x2x2x2:uint8", "5 axes"},
        {"a.tif", "2x2x2x2x2:uint8", "5 axes"},
        {"a.ome.tif", "2x2:int64", "int64"},
    };
    assert_int_equal(mkdir("folder.npy", 0700), 0);
    for (size_t i = 0; i < COUNT(cases); i++) {
        const image_info info = make_info(cases[i][1], 1);
        assert_null(image_create(cases[i][0], &info));
        if (is_built(cases[i][0]))
            assert_message(cases[i][0], cases[i][2]);
    }
    assert_int_equal(count_files(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(an_unfinished_file_is_not_committed),
        IN_FOLDER(a_full_disk_loses_nothing),
        IN_FOLDER(a_signal_handler_can_clean_up),
        IN_FOLDER(the_input_can_be_written_over),
        IN_FOLDER(the_data_of_something_else_is_not_replaced),
        IN_FOLDER(a_pair_is_replaced_whole_or_not_at_all),
        IN_FOLDER(the_name_of_a_data_file_stays_a_name),
        IN_FOLDER(links_and_permissions_are_kept),
        IN_FOLDER(what_cannot_be_written_is_refused),
    };
    return exit_status(cmocka_run_group_tests(tests, NULL, NULL));
}
