/* Headers are read as their specifications say, and broken files are refused. */
#include "files.h"
#include "headers.h"

#include <stdio.h>
#include <sys/stat.h>

static void assert_summary(const image_info *info, const sample_file *sample)
{
    char summary[256] = "";
    FILE *text = fmemopen(summary, sizeof summary, "w");
    for (int axis = 0; axis < info->ndim; axis++)
        (void)fprintf(text, "%s%lld%s", axis ? "x" : "", (long long)info->shape[axis],
                      axis < info->time_axes ? "t" : "");
    (void)fprintf(text, " c%lld", (long long)info->channels);
    for (int axis = 0; axis < info->ndim; axis++)
        (void)fprintf(text, "%s%g", axis ? "," : " h", info->spacing[axis]);
    for (int i = 0; i < 3 && info->placement.dimensions; i++)
        (void)fprintf(text, "%s%g", i ? "," : " o", info->placement.origin[i]);
    (void)fprintf(text, "%s%s", *info->unit ? " " : "", info->unit);
    assert_int_equal(fclose(text), 0);
    if (strcmp(summary, sample->expected) != 0)
        fail_msg("\"%s\" is not \"%s\", for:\n%s", summary, sample->expected, sample->text);
}

static void assert_one_to_six(image_reader *reader)
{
    assert_done(reader);
    assert_int_equal(image_elements(image_describe(reader)), 6);
    double *values = read_values(reader);
    for (int i = 0; i < 6; i++)
        assert_close(values[i], i + 1);
    free(values);
    image_close(reader);
}

static void valid_headers(void **state)
{
    (void)state;
    put_data_files();
    for (const sample_file *sample = valid_files; sample->path; sample++) {
        put_file(sample->path, sample->text, strlen(sample->text));
        image_reader *reader = open_file(sample->path);
        assert_summary(image_describe(reader), sample);
        assert_one_to_six(reader);
    }
}

static void invalid_headers(void **state)
{
    (void)state;
    put_data_files();
    for (const sample_file *sample = invalid_files; sample->path; sample++) {
        put_file(sample->path, sample->text, strlen(sample->text));
        assert_refused(sample->path, sample->expected);
    }
}

static void put_npy(const char *dictionary)
{
    const unsigned char length[] = {(unsigned char)strlen(dictionary), 0, 0, 0};
    PUT("a.npy", "\x93NUMPY\3\0");
    append_file("a.npy", length, sizeof length);
    append_file("a.npy", dictionary, strlen(dictionary));
    append_file("a.npy", "\1\4\2\5\3\6", 6);
}

static void npy_dictionaries(void **state)
{
    (void)state;
    put_npy("{\"shape\":(2L,3L),\"fortran_order\":True ,\"descr\" : \"u1\"}");
    assert_one_to_six(open_file("a.npy"));
    static const char *const cases[][2] = {
        {"{'descr': '<c8', 'fortran_order': False, 'shape': (1,)}", "complex"},
        {"{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", "objects"},
        {"{'descr': '<f16', 'fortran_order': False, 'shape': (1,)}", "'<f16'"},
        {"{'descr': [('a', 'u1')], 'fortran_order': False, 'shape': (1,)}", "structured"},
        {"{'descr': 'u1', 'fortran_order': False, 'shape': (0, 3)}", "empty"},
        {"{'descr': 'u1', 'fortran_order': False, 'shape': ()}", "1 to 8 axes"},
        {"{'descr': 'u1', 'fortran_order': False, 'shape': (-2, 3)}", "not a tuple"},
        {"{'descr': 'u1', 'fortran_order': False, 'shape': (99999999999, 3)}", "cut short"},
        {"{'descr': 'u1', 'shape': (2, 3)}", "fortran_order"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        put_npy(cases[i][0]);
        assert_refused("a.npy", cases[i][1]);
    }
}

static void raw_files(void **state)
{
    (void)state;
    image_raw raw;
    const image_request request = {.raw = &raw};
    PUT("a.bin", "\0\1\0\2\0\3\0\4\0\5\0\6");
    assert_done(image_parse_raw("2x3:int16:be", &raw));
    assert_one_to_six(image_open("a.bin", &request));
    assert_done(image_parse_raw("2x2:int16", &raw));
    assert_null(image_open("a.bin", &request));
    assert_message("a.bin", "8 bytes, but the file has 12");
    static const char *const wrong[] = {
        "", "2x3", "2x:uint8", "0x3:uint8", "2x3:int", "2:uint8:big", "1x1x1x1x1x1x1x1x1:uint8"};
    for (size_t i = 0; i < COUNT(wrong); i++)
        assert_false(image_parse_raw(wrong[i], &raw));
}

static bool reads_whole(const char *path)
{
    static char slab[1 << 12];
    image_reader *reader = image_open(path, NULL);
    const bool read = reader && image_read(reader, 0, image_elements(image_describe(reader)), slab);
    image_close(reader);
    return read;
}

static void a_file_cut_anywhere_is_refused(void **state)
{
    (void)state;
    static const char *const paths[] = {"a.npy",    "a.mha", "a.nrrd", "a.nii",
                                        "a.nii.gz", "a.png", "a.tif"};
    const image_info info = make_info("4x5:uint16", 1);
    for (size_t i = 0; i < COUNT(paths); i++) {
        if (!is_built(paths[i]))
            continue;
        write_pattern(paths[i], &info, 20);
        assert_done(reads_whole(paths[i]));
        size_t size;
        char *bytes = get_file(paths[i], &size);
        while (size-- > 0) {
            put_file(paths[i], bytes, size);
            assert_false(reads_whole(paths[i]));
            assert_message(paths[i], ": ");
        }
        free(bytes);
    }
}

static void a_wrong_checksum_is_noticed(void **state)
{
    (void)state;
    static const struct {
        const char *path;
        size_t from_end;
    } cases[] = {{"a.nii.gz", 6}, {"a.png", 14}};
    const image_info info = make_info("4x5:uint8", 1);
    for (size_t i = 0; i < COUNT(cases) && is_built(cases[i].path); i++) {
        write_pattern(cases[i].path, &info, 20);
        size_t size;
        char *bytes = get_file(cases[i].path, &size);
        bytes[size - cases[i].from_end] ^= 1;
        put_file(cases[i].path, bytes, size);
        free(bytes);
        assert_false(reads_whole(cases[i].path));
    }
}

static void text_data_must_fit_its_type(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"1 256", "\"256\""}, {"1 2.5", "\"2.5\""}, {"1 x", "\"x\""}, {"1    ", "cut short"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        PUT("a.nrrd", "NRRD0004\ntype: uchar\nencoding: text\ndimension: 1\nsizes: 2\n\n");
        append_file("a.nrrd", cases[i][0], strlen(cases[i][0]));
        assert_false(reads_whole("a.nrrd"));
        assert_message("a.nrrd", cases[i][1]);
    }
}

static void what_is_not_a_file_is_refused(void **state)
{
    (void)state;
    assert_refused("gone.npy", "cannot open");
    assert_refused(".", "folder");
    assert_int_equal(mkfifo("pipe.npy", 0600), 0);
    assert_refused("pipe.npy", "pipe");
}

static void a_missing_library_is_named(void **state)
{
    (void)state;
    static const char *const cases[][3] = {{"a.png", "needs libpng", "cut short"},
                                           {"a.jpg", "needs libjpeg", "libjpeg: "},
                                           {"a.tif", "needs libtiff", "libtiff: "},
                                           {"a.nii.gz", "needs zlib", "corrupt"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        PUT(cases[i][0], "\x1F\x8B bad");
        assert_refused(cases[i][0], cases[i][is_built(cases[i][0]) ? 2 : 1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(valid_headers),
        IN_FOLDER(invalid_headers),
        IN_FOLDER(npy_dictionaries),
        IN_FOLDER(raw_files),
        IN_FOLDER(a_file_cut_anywhere_is_refused),
        IN_FOLDER(a_wrong_checksum_is_noticed),
        IN_FOLDER(text_data_must_fit_its_type),
        IN_FOLDER(what_is_not_a_file_is_refused),
        IN_FOLDER(a_missing_library_is_named),
    };
    return exit_status(cmocka_run_group_tests(tests, NULL, NULL));
}
