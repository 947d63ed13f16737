#include "files.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

void fail_with_error(void)
{
    fail_msg("%s", image_error());
    abort();
}

void assert_close(double actual, double expected)
{
    if (!(fabs(actual - expected) <= 1e-6 * fabs(expected) + 1e-12))
        fail_msg("%.10g is not %.10g", actual, expected);
}

int enter_folder(void **state)
{
    char *name = strdup("formats-XXXXXX");
    *state = name;
    return name && mkdtemp(name) ? chdir(name) : -1;
}

static int visit_files(bool removing)
{
    int count = 0;
    DIR *folder = opendir(".");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const bool file = strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
        count += file && !(removing && remove(entry->d_name) == 0);
    }
    return folder && closedir(folder) == 0 ? count : -1;
}

int leave_folder(void **state)
{
    const int failed = visit_files(true) || chdir("..") || rmdir(*state);
    free(*state);
    return failed;
}

int count_files(void)
{
    return visit_files(false);
}

static bool passed_over;

int exit_status(int failures)
{
    return failures ? EXIT_FAILURE : passed_over ? SKIPPED : EXIT_SUCCESS;
}

void skip_if_library_is_missing(void)
{
    if (strstr(image_error(), "was built without")) {
        passed_over = true;
        skip();
    }
}

bool is_built(const char *path)
{
    static const char *const missing[] = {
#ifndef HAVE_ZLIB
        ".gz",
#endif
#ifndef HAVE_PNG
        ".png",
#endif
#ifndef HAVE_JPEG
        ".jpg",
#endif
#ifndef HAVE_TIFF
        ".tif", ".btf",
#endif
#ifndef HAVE_EXPAT
        ".ome", ".btf",
#endif
        NULL};
    for (const char *const *extension = missing; *extension; extension++) {
        if (strstr(path, *extension)) {
            passed_over = true;
            return false;
        }
    }
    return true;
}

static void write_file(const char *path, const char *mode, const void *bytes, size_t size)
{
    FILE *file = fopen(path, mode);
    assert_done(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void put_file(const char *path, const void *bytes, size_t size)
{
    (void)remove(path); /* ext4 would flush a file that is cut and written again */
    write_file(path, "wb", bytes, size);
}

void append_file(const char *path, const void *bytes, size_t size)
{
    write_file(path, "ab", bytes, size);
}

char *get_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    assert_done(file);
    assert_int_equal(fseek(file, 0, SEEK_END), 0);
    *size = (size_t)ftell(file);
    char *bytes = calloc(*size + 1, 1);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    assert_int_equal(fread(bytes, 1, *size, file), *size);
    assert_int_equal(fclose(file), 0);
    return bytes;
}

image_info make_info(const char *shape, int64_t channels)
{
    image_raw raw;
    assert_done(image_parse_raw(shape, &raw));
    image_info info = {.type = raw.type, .ndim = raw.ndim, .channels = channels};
    for (int axis = 0; axis < IMAGE_MAX_AXES; axis++) {
        info.shape[axis] = raw.shape[axis];
        info.spacing[axis] = 1;
    }
    return info;
}

double pattern_value(int64_t index)
{
    return (double)(((uint64_t)index * 2654435761U >> 11) % 127);
}

void write_pattern(const char *path, const image_info *info, int64_t step)
{
    const int64_t elements = image_elements(info);
    const int64_t components = info->components ? info->components : 1;
    image_writer *writer = image_create(path, info);
    assert_done(writer);
    double *values = calloc((size_t)(step * components), sizeof *values);
    void *slab = calloc((size_t)(step * components), image_type_size(info->type));
    for (int64_t first = 0; first < elements; first += step) {
        const int64_t count = step < elements - first ? step : elements - first;
        for (int64_t i = 0; i < count * components; i++)
            values[i] = pattern_value(i / count * elements + first + i % count);
        image_convert(slab, info->type, values, IMAGE_FLOAT64, (size_t)(count * components));
        assert_done(image_write(writer, first, count, slab));
    }
    free(values);
    free(slab);
    assert_done(image_commit(writer));
}

image_reader *open_file(const char *path)
{
    image_reader *reader = image_open(path, NULL);
    assert_done(reader);
    return reader;
}

image_info describe_file(const char *path)
{
    image_reader *reader = open_file(path);
    const image_info info = *image_describe(reader);
    image_close(reader);
    return info;
}

double *read_values(image_reader *reader)
{
    const image_info *info = image_describe(reader);
    const int64_t elements = image_elements(info);
    double *values =
        calloc((size_t)(elements * (info->components ? info->components : 1)), sizeof *values);
    image_read_as(reader, IMAGE_FLOAT64);
    assert_done(image_read(reader, 0, elements, values));
    return values;
}

void assert_message(const char *path, const char *cause)
{
    const char *message = image_error();
    if (strncmp(message, path, strlen(path)) != 0 || !strstr(message + strlen(path), cause))
        fail_msg("\"%s\" should name %s and say \"%s\"", message, path, cause);
}

void assert_refused(const char *path, const char *cause)
{
    if (image_open(path, NULL))
        fail_msg("%s opened, and should be refused with \"%s\"", path, cause);
    assert_message(path, cause);
}
