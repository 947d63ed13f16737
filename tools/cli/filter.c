/* The filters, streamed from file to file. */
#include "grid.h"
#include "input.h"
#include "kernel.h"
#include "picture.h"
#include "sink.h"

#include <stencl/stencl.h>

typedef struct filter {
    const task *job;
    input_file input;
    grid axes;
    stencl_operator *op;
    stencl_array input_array;
    stencl_array output_array;
    product result;
    sink *output;
} filter;

static stencl_options make_options(const arguments *args, const grid *axes)
{
    bool unnormalized = option_given(args, OPTION_UNNORMALIZED);
    return (stencl_options){
        .struct_size = sizeof(stencl_options),
        .axes = axes->mask,
        .borders = option_given(args, OPTION_BORDER) ? axes->borders : NULL,
        .border_value = option_number(args, OPTION_BORDER_VALUE),
        .spacing =
            command_takes(args->command, OPTION_SPACING) && !unnormalized ? axes->spacing : NULL,
        .scheme = (stencl_scheme)option_integer(args, OPTION_SCHEME),
        .accuracy = option_integer(args, OPTION_ACCURACY),
        .sigmas = option_given(args, OPTION_SIGMA) ? axes->sigmas : NULL,
        .size = option_integer(args, OPTION_SIZE),
        .weights = (stencl_weights)option_integer(args, OPTION_WEIGHTS),
        .unnormalized = unnormalized,
        .result = (uint32_t)option_integer(args, OPTION_RESULT),
        .norm = (stencl_norm)option_integer(args, OPTION_NORM),
        .scale = option_numbers(args, OPTION_SCALE),
        .offset = option_numbers(args, OPTION_OFFSET),
        .max = option_numbers(args, OPTION_MAX),
        .threshold = option_numbers(args, OPTION_THRESHOLD),
        .orders = option_given(args, OPTION_ORDER) ? axes->orders : NULL,
    };
}

static outcome create_operator(filter *run)
{
    const task *job = run->job;
    const image_info *info = &run->input.info;
    int ndim = info->ndim + (info->channels > 1);
    stencl_options options = make_options(job->args, &run->axes);
    if (job->args->command == COMMAND_CORRELATE)
        return kernel_create_operator(job, ndim, run->axes.count, &options, &run->op);
    static stencl_status (*const create[])(stencl_context *, int, const stencl_options *,
                                           stencl_operator **) = {
        [COMMAND_GAUSSIAN] = stencl_gaussian_create,
        [COMMAND_GRADIENT] = stencl_gradient_create,
        [COMMAND_SOBEL] = stencl_sobel_create,
        [COMMAND_LAPLACIAN] = stencl_laplacian_create,
        [COMMAND_DIVERGENCE] = stencl_divergence_create,
    };
    return library_outcome(create[job->args->command](job->context, ndim, &options, &run->op),
                           job->input);
}

/* The stencl_result that the command gives, or 0 if it has no such choice. */
static int chosen_result(const arguments *args)
{
    if (option_given(args, OPTION_RESULT) || !command_takes(args->command, OPTION_RESULT))
        return option_integer(args, OPTION_RESULT);
    return args->command == COMMAND_SOBEL ? STENCL_RESULT_MAGNITUDE : STENCL_RESULT_COMPONENTS;
}

/* Stretched over its own range, a blurred photograph would change its brightness. */
static bool keeps_levels_in_png(const filter *run)
{
    const arguments *args = run->job->args;
    const image_type type = run->input.info.type;
    return asks_for_blur(args) && (type == IMAGE_UINT8 || type == IMAGE_UINT16) &&
           image_format_of(run->job->output) == IMAGE_PNG && !option_given(args, OPTION_RANGE) &&
           !option_given(args, OPTION_SCALE) && !option_given(args, OPTION_OFFSET);
}

static outcome describe_result(filter *run)
{
    const arguments *args = run->job->args;
    stencl_array usual = {.struct_size = sizeof usual};
    stencl_status status = stencl_operator_output(run->op, &run->input_array, 0, &usual);
    if (status != STENCL_OK)
        return library_outcome(status, run->job->input);

    image_info *info = &run->result.info;
    *info = run->input.info;
    info->type = picture_result_type(run->job, keeps_levels_in_png(run) ? info->type
                                                                        : (image_type)usual.dtype);

    int result = chosen_result(args);
    info->components = result == STENCL_RESULT_COMPONENTS ? run->axes.count : 0;
    run->result.is_signed = result != STENCL_RESULT_MAGNITUDE &&
                            args->command != COMMAND_CORRELATE && !asks_for_blur(args) &&
                            !option_given(args, OPTION_THRESHOLD);
    return grid_array(run->job, info, &run->output_array);
}

/* The elements of one component that a slab of `whole` covers. */
static void locate(const stencl_array *whole, int components, const int64_t *start,
                   const stencl_array *slab, int64_t *first, int64_t *count)
{
    *first = 0;
    *count = 1;
    for (int axis = components ? 1 : 0; axis < whole->ndim; axis++) {
        *first = *first * whole->shape[axis] + start[axis];
        *count *= slab->shape[axis];
    }
}

static int read_slab(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    (void)index;
    filter *run = user;
    int64_t first = 0;
    int64_t count = 0;
    locate(&run->input_array, run->input.info.components, start, slab, &first, &count);
    return input_read(&run->input, first, count, slab->data) != DONE;
}

static int write_slab(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    (void)index;
    filter *run = user;
    int64_t first = 0;
    int64_t count = 0;
    locate(&run->output_array, run->result.info.components, start, slab, &first, &count);
    return sink_write(run->output, first, count, slab->data) != DONE;
}

static outcome stream_slabs(void *state, sink *output)
{
    filter *run = state;
    run->output = output;
    stencl_stream_options options = {
        .struct_size = sizeof options, .read = read_slab, .write = write_slab, .user = run};
    if (sink_spare_memory(output, input_memory(&run->input), &options.max_memory) != DONE)
        return FAILED;
    stencl_status status =
        stencl_stream(run->op, &run->input_array, &run->output_array, NULL, &options);
    const arguments *args = run->job->args;
    if (status == STENCL_ERROR_MEMORY)
        note("%s: %s; --max-memory is %s, of which file buffers take %.1fM", run->job->input,
             stencl_error_message(), option_text(args, OPTION_MAX_MEMORY),
             (option_number(args, OPTION_MAX_MEMORY) - (double)options.max_memory) / 0x1p20);
    else if (status != STENCL_OK &&
             status != STENCL_ERROR_CANCELLED) /* a callback says why itself */
        note("%s: %s", run->job->input, stencl_error_message());
    return status == STENCL_OK ? DONE : FAILED;
}

outcome run_filter(const task *job)
{
    if (option_given(job->args, OPTION_NORM) && chosen_result(job->args) != STENCL_RESULT_MAGNITUDE)
        return MISUSE("--norm is for --result magnitude");

    filter run = {.job = job, .result = {.produce = stream_slabs, .state = &run}};
    outcome result = input_open(job, &run.input);
    if (result == DONE)
        result = grid_settle(job, &run.input.info, &run.axes);
    if (result == DONE)
        result = grid_array(job, &run.input.info, &run.input_array);
    if (result == DONE)
        result = create_operator(&run);
    if (result == DONE)
        result = describe_result(&run);
    if (result == DONE)
        result = sink_deliver(job, &run.result);
    stencl_operator_release(run.op);
    input_close(&run.input);
    return result;
}
