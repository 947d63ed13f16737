#include "kernel.h"

#include "cautions.h"

#include <stencl/custom.h>

#include <inttypes.h>
#include <stdlib.h>

/* Far more weights than any device would get through. */
#define LARGEST_KERNEL (INT64_C(1) << 20)

enum { MAX_ROWS = 3 };

typedef struct row_list {
    int file_count;
    stencl_array files[MAX_ROWS];
    int64_t count; /* in all the files, of which only the first rows are listed */
    const double *rows[MAX_ROWS];
    int32_t lengths[MAX_ROWS];
} row_list;

static outcome read_opened(image_reader *reader, const char *path, stencl_array *weights)
{
    const image_info *info = image_describe(reader);
    int64_t count = image_elements(info);
    if (info->channels > 1)
        return FAIL("%s: a kernel has one channel, not %" PRId64, path, info->channels);
    if (count > LARGEST_KERNEL)
        return FAIL("%s: a kernel has at most %" PRId64 " weights", path, LARGEST_KERNEL);
    *weights = stencl_host_array(NULL, STENCL_FLOAT64, info->ndim, info->shape);
    weights->data = malloc((size_t)count * sizeof(double));
    if (!weights->data)
        return FAIL_FOR_MEMORY();
    image_read_as(reader, IMAGE_FLOAT64);
    return image_read(reader, 0, count, weights->data) ? DONE : FAIL_FOR_FILE();
}

/* The caller frees the data, whatever the outcome. */
static outcome read_weights(const char *path, stencl_array *weights)
{
    image_reader *reader = image_open(path, NULL);
    outcome result = reader ? read_opened(reader, path, weights) : FAIL_FOR_FILE();
    caution_from_reader(reader);
    image_close(reader);
    return result;
}

static outcome add_rows(row_list *list, const char *path)
{
    if (list->file_count == MAX_ROWS)
        return MISUSE("--kernel takes at most %d files", MAX_ROWS);
    stencl_array *file = &list->files[list->file_count++];
    outcome result = read_weights(path, file);
    if (result != DONE)
        return result;
    if (file->ndim > 2)
        return MISUSE("%s is %dD, and --separable takes a row, or a 2D array of rows", path,
                      file->ndim);
    const int64_t length = file->shape[file->ndim - 1];
    const int64_t count = file->ndim == 2 ? file->shape[0] : 1;
    for (int64_t row = 0; row < count && list->count + row < MAX_ROWS; row++) {
        list->rows[list->count + row] = (const double *)file->data + row * length;
        list->lengths[list->count + row] = (int32_t)length;
    }
    list->count += count;
    return DONE;
}

static bool is_image(const char *path)
{
    image_reader *reader = image_open(path, NULL);
    const bool opened = reader != NULL;
    image_close(reader);
    return opened;
}

/* Commas part the names, unless they are in the name of one file. */
static outcome read_rows(row_list *list, const char *names)
{
    if (!strchr(names, ',') || is_image(names))
        return add_rows(list, names);
    outcome result = DONE;
    do {
        const size_t length = strcspn(names, ",");
        if (length == 0)
            return MISUSE("--kernel has an empty name beside a comma");
        char *path = calloc(length + 1, 1);
        result = path ? add_rows(list, memcpy(path, names, length)) : FAIL_FOR_MEMORY();
        free(path);
        names += length;
    } while (result == DONE && *names++);
    return result;
}

static outcome create_separable(const task *job, int ndim, int rank, const stencl_options *options,
                                stencl_operator **op)
{
    const char *names = option_text(job->args, OPTION_KERNEL);
    row_list list = {0};
    outcome result = read_rows(&list, names);
    if (result == DONE && list.count != 1 && list.count != rank)
        result =
            MISUSE("--kernel has %" PRId64
                   " rows, and the filter on %s is %dD; give one row, or one for each of --axes",
                   list.count, job->input, rank);
    for (int axis = 1; axis < MAX_ROWS && list.count == 1; axis++) {
        list.rows[axis] = list.rows[0];
        list.lengths[axis] = list.lengths[0];
    }
    if (result == DONE)
        result = library_outcome(
            stencl_separable_create(job->context, ndim, list.rows, list.lengths, options, op),
            names);
    for (int i = 0; i < list.file_count; i++)
        free(list.files[i].data);
    return result;
}

outcome kernel_create_operator(const task *job, int ndim, int rank, const stencl_options *options,
                               stencl_operator **op)
{
    if (option_given(job->args, OPTION_SEPARABLE))
        return create_separable(job, ndim, rank, options, op);
    const char *path = option_text(job->args, OPTION_KERNEL);
    stencl_array kernel = {0};
    outcome result = read_weights(path, &kernel);
    if (result == DONE && kernel.ndim != rank)
        result = MISUSE("%s is %dD, and the filter on %s is %dD; choose its axes with --axes%s",
                        path, kernel.ndim, job->input, rank,
                        kernel.ndim == 1 ? ", or use the row on each with --separable" : "");
    if (result == DONE)
        result = library_outcome(stencl_correlate_create(job->context, ndim, &kernel, options, op),
                                 path);
    free(kernel.data);
    return result;
}
