/* The filters, streamed from file to file. */
#include "apply.h"
#include "grid.h"
#include "input.h"
#include "kernel.h"
#include "picture.h"
#include "sink.h"
#include "steps.h"
#include "world.h"

#include <stencl/stencl.h>

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { LAUNCHES_TEXT_SIZE = 1 << 13 };

typedef struct filter {
    const task *job;
    input_file input;
    grid axes;
    stencl_operator *op;
    point_source source;
    double totals[MAX_NAMES];
    stepped_input stepped;
    stencl_array output_array;
    product result;
    sink *output;
    double peak; /* the greatest strength that the first pass of frangi has met */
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
        .rhos = option_given(args, OPTION_RHO) ? axes->rhos : NULL,
        .scales = option_numbers(args, OPTION_SCALES),
        .scale_count = args->options[OPTION_SCALES].count,
        .alpha = option_number(args, OPTION_ALPHA),
        .beta = option_number(args, OPTION_BETA),
        .gamma = option_number(args, OPTION_GAMMA),
        .dark = option_given(args, OPTION_DARK),
        .missing = option_given(args, OPTION_NODATA)
                       ? STENCL_MISSING_SKIP
                       : (stencl_missing)option_integer(args, OPTION_MISSING),
        .directions = axes->has_directions ? axes->directions : NULL,
    };
}

static int point_axes(const filter *run)
{
    return run->input.info.ndim + (run->input.info.channels > 1);
}

/* Replaces the run's operator. */
static stencl_status create_built_in(filter *run, stencl_options options)
{
    static stencl_status (*const create[])(stencl_context *, int, const stencl_options *,
                                           stencl_operator **) = {
        [COMMAND_GAUSSIAN] = stencl_gaussian_create,
        [COMMAND_GRADIENT] = stencl_gradient_create,
        [COMMAND_SOBEL] = stencl_sobel_create,
        [COMMAND_LAPLACIAN] = stencl_laplacian_create,
        [COMMAND_DIVERGENCE] = stencl_divergence_create,
        [COMMAND_HESSIAN] = stencl_hessian_create,
        [COMMAND_STRUCTURE_TENSOR] = stencl_structure_tensor_create,
        [COMMAND_FRANGI] = stencl_frangi_create,
    };
    const command_id command = run->job->args->command;
    const bool border_is_hole = run->input.has_holes && options.border_value == run->input.nodata;
    for (int i = 0; i < run->axes.count && border_is_hole && command != COMMAND_DIVERGENCE; i++)
        if (run->axes.borders[i] == STENCL_BORDER_CONSTANT)
            options.border_value = NAN;
    stencl_operator_release(run->op);
    return create[command](run->job->context, point_axes(run), &options, &run->op);
}

static bool lacks_gamma(const arguments *args)
{
    return args->command == COMMAND_FRANGI && !option_given(args, OPTION_GAMMA) &&
           option_integer(args, OPTION_RESULT) != STENCL_RESULT_STRENGTH;
}

static outcome create_operator(filter *run)
{
    const task *job = run->job;
    stencl_options options = make_options(job->args, &run->axes);
    /* Until the first pass, any will do to check the options and describe the result. */
    if (lacks_gamma(job->args))
        options.gamma = 1;
    if (run->input.has_holes && !options.missing) {
        stencl_options skipping = options;
        skipping.missing = STENCL_MISSING_SKIP;
        if (command_takes(job->args->command, OPTION_MISSING) &&
            create_built_in(run, skipping) == STENCL_OK)
            return DONE;
        note("%s: this filter cannot skip the no-data value %g, so those points spread as NaN",
             job->input, run->input.nodata);
    }
    if (job->args->command == COMMAND_APPLY)
        return apply_create_operator(job, &run->source, point_axes(run), &options, &run->op);
    if (job->args->command == COMMAND_CORRELATE)
        return kernel_create_operator(job, point_axes(run), run->axes.count, &options, &run->op);
    return library_outcome(create_built_in(run, options), job->input);
}

/* The stencl_result that the command gives, or 0 if it has no such choice. */
static int chosen_result(const arguments *args)
{
    if (option_given(args, OPTION_RESULT) || !command_takes(args->command, OPTION_RESULT))
        return option_integer(args, OPTION_RESULT);
    return args->command == COMMAND_SOBEL    ? STENCL_RESULT_MAGNITUDE
           : args->command == COMMAND_FRANGI ? STENCL_RESULT_RESPONSE
                                             : STENCL_RESULT_COMPONENTS;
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
    stencl_status status = stencl_operator_output(run->op, &run->stepped.array, 0, &usual);
    if (status != STENCL_OK)
        return library_outcome(status, run->job->input);

    image_info *info = &run->result.info;
    *info = run->input.info;
    info->type = picture_result_type(run->job, keeps_levels_in_png(run) ? info->type
                                                                        : (image_type)usual.dtype);

    int result = chosen_result(args);
    const bool has_tensor =
        args->command == COMMAND_HESSIAN || args->command == COMMAND_STRUCTURE_TENSOR;
    info->components = usual.ndim > point_axes(run) ? (int)usual.shape[0] : 0;
    info->component_kind = result == STENCL_RESULT_EIGENVALUES ? IMAGE_LIST
                           : has_tensor && result == STENCL_RESULT_COMPONENTS
                               ? IMAGE_SYMMETRIC_TENSOR
                               : IMAGE_VECTOR;
    run->result.is_signed = result != STENCL_RESULT_MAGNITUDE && args->command != COMMAND_FRANGI &&
                            args->command != COMMAND_CORRELATE && args->command != COMMAND_APPLY &&
                            !asks_for_blur(args) && !option_given(args, OPTION_THRESHOLD);
    return grid_array(run->job, info, &run->output_array);
}

static int read_slab(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    (void)index;
    filter *run = user;
    const element_range range =
        slab_range(&run->stepped.array, run->input.info.components > 0, start, slab);
    return steps_read(&run->stepped, range, slab->data) != DONE;
}

static int write_slab(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    (void)index;
    filter *run = user;
    const element_range range =
        slab_range(&run->output_array, run->result.info.components > 0, start, slab);
    return sink_write(run->output, range.first, range.count, slab->data) != DONE;
}

static outcome stream(filter *run, sink *output, const stencl_array *result,
                      stencl_slab_callback write)
{
    run->output = output;
    stencl_stream_options options = {
        .struct_size = sizeof options, .read = read_slab, .write = write, .user = run};
    if (sink_spare_memory(output, steps_memory(&run->stepped), &options.max_memory) != DONE)
        return FAILED;
    stencl_array outputs[1 + MAX_NAMES] = {*result};
    for (int index = 0; index < MAX_NAMES; index++)
        outputs[1 + index] = stencl_host_array(&run->totals[index], STENCL_FLOAT64, 0, NULL);
    stencl_array input = run->stepped.array;
    input.data = NULL;
    return stream_outcome(
        run->job, stencl_stream(run->op, &input, outputs, run->source.values, &options), output);
}

static outcome stream_result(void *state, sink *output)
{
    filter *run = state;
    return stream(run, output, &run->output_array, write_slab);
}

static int note_peak(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    (void)index;
    filter *run = user;
    const element_range range = slab_range(&run->output_array, false, start, slab);
    double peak = run->peak;
    for (int64_t i = 0; i < range.count; i++) {
        const double value = slab->dtype == STENCL_FLOAT32 ? ((const float *)slab->data)[i]
                                                           : ((const double *)slab->data)[i];
        peak = value > peak ? value : peak;
    }
    run->peak = peak;
    sink_show_progress(run->output, (double)(range.first + range.count) /
                                        (double)image_elements(&run->result.info));
    return 0;
}

/* Finds what stencl_frangi_gamma() would, from slabs. */
static outcome settle_gamma(void *state, sink *output)
{
    filter *run = state;
    stencl_options options = make_options(run->job->args, &run->axes);
    stencl_options measuring = options;
    measuring.result = STENCL_RESULT_STRENGTH;
    measuring.scale = measuring.offset = measuring.max = measuring.threshold = NULL;
    stencl_array strengths = {.struct_size = sizeof strengths};
    stencl_status status = create_built_in(run, measuring);
    if (status == STENCL_OK)
        status = stencl_operator_output(run->op, &run->stepped.array, 0, &strengths);
    if (status != STENCL_OK)
        return library_outcome(status, run->job->input);
    if (stream(run, output, &strengths, note_peak) != DONE)
        return FAILED;
    options.gamma = fmax(run->peak / 2, DBL_MIN);
    if (run->peak > 0)
        note("%s: gamma is %.17g", run->job->input, options.gamma);
    else
        note("%s: no point has any strength, so none is a vessel", run->job->input);
    return library_outcome(create_built_in(run, options), run->job->input);
}

/* The last step is left to the stream that writes the output, which may run twice. */
static outcome take_earlier_steps(void *state, sink *output)
{
    filter *run = state;
    const step one = {run->op, run->source.values, run->output_array.dtype};
    return steps_take(&run->stepped, &one, option_integer(run->job->args, OPTION_STEPS) - 1,
                      output);
}

static outcome plan_steps(filter *run)
{
    const task *job = run->job;
    const int steps = option_integer(job->args, OPTION_STEPS);
    if (steps == 1)
        return DONE;
    if (run->result.info.components)
        return MISUSE("--steps feeds each result to the next step, and components cannot be an "
                      "input; choose another --result, such as magnitude");
    if (lacks_gamma(job->args))
        return MISUSE("--steps needs --gamma, since its default is that of one input");
    if (steps > 1) {
        run->result.survey = take_earlier_steps;
        run->result.survey_length = steps - 1;
        return DONE;
    }
    if (run->source.totals.count > 0)
        return MISUSE("--steps must be at least 1 for a sum, a minimum or a maximum");
    stencl_operator_release(run->op);
    const stencl_status status = stencl_point_function_create(
        job->context, point_axes(run),
        STENCL_POINT_FUNCTION(.inputs = "u", .outputs = "out", .source = "out = u;"),
        STENCL_OPTIONS(.axes = run->axes.mask), &run->op);
    return library_outcome(status, job->input);
}

static uint64_t count_launches(const task *job)
{
    stencl_counters counters = {.struct_size = sizeof counters};
    return stencl_context_counters(job->context, &counters) == STENCL_OK ? counters.launches : 0;
}

static outcome note_launches(const filter *run, uint64_t taken)
{
    char text[LAUNCHES_TEXT_SIZE];
    int count = 0;
    const stencl_status status = stencl_operator_launches(
        run->op, &run->stepped.array, &run->output_array, &count, text, sizeof text);
    if (status == STENCL_OK)
        note(
            "%s: one step is cut like this:\n%sLaunches in all, over every step and slab: %" PRIu64,
            run->job->input, text, taken);
    return library_outcome(status, run->job->input);
}

static outcome deliver(filter *run)
{
    const task *job = run->job;
    const uint64_t launches_before = count_launches(job);
    const outcome result = sink_deliver(job, &run->result);
    if (result == DONE && job->args->command == COMMAND_APPLY)
        apply_print_totals(job, &run->source, run->totals);
    return result == DONE && option_given(job->args, OPTION_LAUNCHES)
               ? note_launches(run, count_launches(job) - launches_before)
               : result;
}

outcome run_filter(const task *job)
{
    if (option_given(job->args, OPTION_NORM) && chosen_result(job->args) != STENCL_RESULT_MAGNITUDE)
        return MISUSE("--norm is for --result magnitude");

    filter run = {.job = job, .result = {.produce = stream_result, .state = &run}};
    run.stepped = (stepped_input){.job = job, .input = &run.input};
    if (lacks_gamma(job->args)) {
        run.result.survey = settle_gamma;
        run.result.survey_length = 1;
    }
    outcome result = apply_read_source(job->args, &run.source);
    if (result == DONE)
        result = input_open(job, &run.input);
    if (result == DONE)
        result = grid_settle(job, &run.input.info, &run.axes);
    if (result == DONE)
        result = world_settle(job, &run.input.info, &run.axes);
    if (result == DONE)
        result = grid_array(job, &run.input.info, &run.stepped.array);
    if (result == DONE)
        result = create_operator(&run);
    if (result == DONE)
        result = describe_result(&run);
    if (result == DONE)
        result = plan_steps(&run);
    if (result == DONE)
        result = deliver(&run);
    stencl_operator_release(run.op);
    steps_free(&run.stepped);
    apply_free_source(&run.source);
    input_close(&run.input);
    return result;
}
