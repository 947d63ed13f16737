#include "domain_files.h"

#include "grid.h"
#include "input.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct shape_text {
    char text[STENCL_MAX_DIMS * 21];
} shape_text;

static shape_text text_of(const stencl_array *array, uint32_t axes)
{
    shape_text shape = {""};
    for (int axis = 0; axis < array->ndim; axis++) {
        const size_t used = strlen(shape.text);
        if (axes & STENCL_AXIS(axis))
            snprintf(shape.text + used, sizeof shape.text - used, "%s%" PRId64, used ? "x" : "",
                     array->shape[axis]);
    }
    return shape;
}

static outcome check_shape(const task *job, option_id option, const stencl_array *array,
                           const stencl_array *rhs, uint32_t axes)
{
    const shape_text own = text_of(array, UINT32_MAX);
    const shape_text whole = text_of(rhs, UINT32_MAX);
    const shape_text batch = text_of(rhs, axes);
    if (strcmp(own.text, whole.text) == 0 || strcmp(own.text, batch.text) == 0)
        return DONE;
    const bool has_batches = strcmp(whole.text, batch.text) != 0;
    return FAIL("--%s %s has the shape %s, but %s needs %s%s%s", option_table[option].name,
                option_text(job->args, option), own.text, job->input, whole.text,
                has_batches ? " or " : "", has_batches ? batch.text : "");
}

/* It is read as a filter's input is, in its own type. Of the options for reading RHS, only --gray
 * applies, and --raw to a raw file. */
static outcome read_file(const task *job, option_id option, const stencl_array *rhs, uint32_t axes,
                         stencl_array *array)
{
    const char *path = option_text(job->args, option);
    arguments plain = {.command = COMMAND_LAPLACIAN, .raw = job->args->raw};
    plain.options[OPTION_GRAY] = job->args->options[OPTION_GRAY];
    if (image_format_of(path) == IMAGE_RAW)
        plain.options[OPTION_RAW] = job->args->options[OPTION_RAW];
    const task reading = {&plain, job->context, path, job->output};
    input_file input;
    outcome result = input_open(&reading, &input);
    if (result == DONE)
        result = grid_array(&reading, &input.info, array);
    if (result == DONE)
        result = check_shape(job, option, array, rhs, axes);
    if (result == DONE) {
        const int64_t count = image_elements(&input.info);
        array->data = calloc((size_t)count, stencl_dtype_size(array->dtype));
        result = array->data ? input_read(&input, 0, count, array->data) : FAIL_FOR_MEMORY();
    }
    input_close(&input);
    return result;
}

static bool is_number(const char *text, double *number)
{
    char *end = NULL;
    const double value = strtod(text, &end);
    if (!*end)
        *number = value;
    return !*end;
}

outcome domain_files_read(const task *job, const stencl_array *rhs, domain_files *files,
                          stencl_solver_options *options)
{
    const uint32_t axes = options->axes;
    const struct {
        option_id option;
        const stencl_array **array;
        double *number;
    } parts[DOMAIN_OPTIONS] = {
        {OPTION_CONDUCTIVITY, &options->conductivity, NULL},
        {OPTION_FIXED, &options->fixed, NULL},
        {OPTION_VALUES, &options->values, &options->uniform_value},
        {OPTION_ABSORPTION, &options->absorption, &options->uniform_absorption},
    };
    for (int index = 0; index < DOMAIN_OPTIONS; index++) {
        const char *text = option_text(job->args, parts[index].option);
        if (!text || (parts[index].number && is_number(text, parts[index].number)))
            continue;
        stencl_array *array = &files->arrays[index];
        const outcome result = read_file(job, parts[index].option, rhs, axes, array);
        if (result != DONE)
            return result;
        *parts[index].array = array;
        uint64_t bytes = stencl_dtype_size(array->dtype);
        for (int axis = 0; axis < array->ndim; axis++)
            bytes *= (uint64_t)array->shape[axis];
        files->bytes += bytes;
    }
    return DONE;
}

void domain_files_free(domain_files *files)
{
    for (int index = 0; index < DOMAIN_OPTIONS; index++)
        free(files->arrays[index].data);
}
