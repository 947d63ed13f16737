#include "steps.h"

#include "clock.h"
#include "io/staged.h"

#include <stencl/stencl.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_OUTPUTS = 12,
    /* Steps between two looks at the clock, at first. Most depths of fusing divide it. */
    FIRST_BATCH = 24,
    /* A pass through the files takes as many steps as reach this far, so its halo stays thin. */
    PASS_RADIUS = 8,
    /* The library's temporaries come on top of the arrays. */
    MEMORY_MARGIN = 2,
};

static const double BATCH_SECONDS = 0.5;

typedef struct file_pass {
    stepped_input *state;
    const system_file *target;
    sink *output;
    double start; /* in shares of all the steps, as is the next */
    double length;
} file_pass;

static int64_t element_count(const stencl_array *array)
{
    int64_t count = 1;
    for (int axis = 0; axis < array->ndim; axis++)
        count *= array->shape[axis];
    return count;
}

static uint64_t bytes_as(const stencl_array *array, stencl_dtype dtype)
{
    return (uint64_t)element_count(array) * stencl_dtype_size(dtype);
}

static stencl_array array_as(const stencl_array *array, stencl_dtype dtype, void *data)
{
    return stencl_host_array(data, dtype, array->ndim, array->shape);
}

static outcome fail_for_scratch(const stepped_input *state)
{
    return FAIL("%s: a scratch file beside it, for the steps: %s", state->job->output,
                image_error());
}

outcome steps_read(stepped_input *state, element_range range, void *slab)
{
    const int64_t size = (int64_t)stencl_dtype_size(state->array.dtype);
    const size_t bytes = (size_t)(range.count * size);
    if (state->array.data)
        memcpy(slab, (const char *)state->array.data + range.first * size, bytes);
    else if (state->file_passes == 0)
        return input_read(state->input, range.first, range.count, slab);
    else if (!system_read(&state->files[(state->file_passes - 1) % 2], range.first * size, slab,
                          bytes))
        return fail_for_scratch(state);
    return DONE;
}

uint64_t steps_memory(const stepped_input *state)
{
    return input_memory(state->input) +
           (state->array.data ? bytes_as(&state->array, state->array.dtype) : 0);
}

void steps_free(stepped_input *state)
{
    free(state->array.data);
    system_close(&state->files[0]);
    system_close(&state->files[1]);
}

/* In place, unless the type changes. */
static outcome run_batch(stepped_input *state, const step *one, int count)
{
    const stencl_array before = state->array;
    void *data = before.dtype == one->dtype ? before.data : malloc(bytes_as(&before, one->dtype));
    if (!data)
        return FAIL_FOR_MEMORY();
    state->array = array_as(&before, one->dtype, data);
    double unused[MAX_OUTPUTS];
    stencl_array outputs[MAX_OUTPUTS] = {state->array};
    for (int index = 1; index < MAX_OUTPUTS; index++)
        outputs[index] = stencl_host_array(&unused[index], STENCL_FLOAT64, 0, NULL);
    const stencl_status status = stencl_run_steps(one->op, &before, outputs, one->scalars, count);
    if (data != before.data)
        free(before.data);
    return library_outcome(status, state->job->input);
}

static outcome step_in_memory(stepped_input *state, const step *one, int count, sink *output)
{
    state->array.data = malloc(bytes_as(&state->array, state->array.dtype));
    if (!state->array.data)
        return FAIL_FOR_MEMORY();
    outcome result = input_read(state->input, 0, element_count(&state->array), state->array.data);
    for (int64_t done = 0, batch = FIRST_BATCH; done < count && result == DONE;) {
        const int taken = (int)(batch < count - done ? batch : count - done);
        const double start = clock_seconds();
        result = run_batch(state, one, taken);
        batch *= clock_seconds() - start < BATCH_SECONDS ? 2 : 1;
        done += taken;
        sink_show_progress(output, (double)done / count);
    }
    return result;
}

static int read_slab(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    (void)index;
    stepped_input *state = ((const file_pass *)user)->state;
    return steps_read(state, slab_range(&state->array, false, start, slab), slab->data) != DONE;
}

static int write_slab(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    (void)index;
    const file_pass *pass = user;
    const stencl_array *whole = &pass->state->array;
    const element_range range = slab_range(whole, false, start, slab);
    if (!system_write(pass->target, range.first * (int64_t)stencl_dtype_size(slab->dtype),
                      slab->data, bytes_as(slab, slab->dtype)))
        return (int)fail_for_scratch(pass->state);
    const double share = (double)(range.first + range.count) / (double)element_count(whole);
    sink_show_progress(pass->output, pass->start + share * pass->length);
    return 0;
}

/* Such as "a3_0,a3_1", for the arrays of stage 3. */
static void list_names(char *list, size_t size, char letter, int stage, int count)
{
    *list = '\0';
    for (int index = 0, length = 0; index < count; index++)
        length += snprintf(list + length, size - (size_t)length, "%s%c%d_%d", index ? "," : "",
                           letter, stage, index);
}

/* A pipeline of `count` steps, with no sums, minima or maxima. */
static stencl_status join_steps(stencl_context *context, const step *one,
                                const stencl_operator_info *info, int count, stencl_operator **op)
{
    char inputs[PASS_RADIUS + 1][8];
    char outputs[PASS_RADIUS][8 * MAX_OUTPUTS];
    char scalars[8 * MAX_OUTPUTS];
    list_names(scalars, sizeof scalars, 's', 0, info->scalar_count);
    list_names(inputs[0], sizeof *inputs, 'a', 0, 1);
    stencl_stage stages[PASS_RADIUS];
    for (int k = 0; k < count; k++) {
        list_names(outputs[k], sizeof *outputs, 'a', k + 1, info->output_count);
        list_names(inputs[k + 1], sizeof *inputs, 'a', k + 1, 1);
        stages[k] = (stencl_stage)STENCL_STAGE(one->op, inputs[k], outputs[k], .scalars = scalars,
                                               .dtype = one->dtype);
    }
    return stencl_pipeline_create(context,
                                  STENCL_PIPELINE(.inputs = inputs[0], .outputs = inputs[count],
                                                  .scalars = scalars, .stages = stages,
                                                  .stage_count = (size_t)count),
                                  op);
}

static stencl_status run_pass(file_pass *pass, const step *one, const stencl_operator_info *info,
                              int count, uint64_t spare)
{
    stepped_input *state = pass->state;
    const stencl_array result = array_as(&state->array, one->dtype, NULL);
    const stencl_stream_options options = {.struct_size = sizeof options,
                                           .read = read_slab,
                                           .write = write_slab,
                                           .user = pass,
                                           .max_memory = spare};
    stencl_operator *op = NULL;
    stencl_status status = join_steps(state->job->context, one, info, count, &op);
    if (status == STENCL_OK)
        status = stencl_stream(op, &state->array, &result, one->scalars, &options);
    stencl_operator_release(op);
    if (status == STENCL_OK) {
        state->array = result;
        state->file_passes++;
    }
    return status;
}

static int deepest_pass(const stencl_operator_info *info)
{
    int64_t radius = 1;
    for (int axis = 0; axis < info->ndim; axis++)
        radius = info->radius[axis] > radius ? info->radius[axis] : radius;
    return radius < PASS_RADIUS ? PASS_RADIUS / (int)radius : 1;
}

static outcome step_in_files(stepped_input *state, const step *one, int count, sink *output,
                             uint64_t spare)
{
    stencl_operator_info info = {.struct_size = sizeof info};
    stencl_status status = stencl_operator_describe(one->op, &info);
    for (int done = 0, depth = deepest_pass(&info); done < count && status == STENCL_OK;) {
        system_file *target = &state->files[state->file_passes % 2];
        if (!target->open &&
            !(staged_scratch(target, state->job->output) &&
              system_reserve(target, (int64_t)bytes_as(&state->array, one->dtype))))
            return fail_for_scratch(state);
        const int taken = depth < count - done ? depth : count - done;
        file_pass pass = {state, target, output, (double)done / count, (double)taken / count};
        status = run_pass(&pass, one, &info, taken, spare);
        if (status == STENCL_OK) {
            done += taken;
        } else if (taken > 1 &&
                   (status == STENCL_ERROR_MEMORY || status == STENCL_ERROR_ARGUMENT)) {
            depth = taken / 2; /* for a thinner halo, or a pipeline within the limits */
            status = STENCL_OK;
        }
    }
    return stream_outcome(state->job, status, output);
}

outcome steps_take(stepped_input *state, const step *one, int count, sink *output)
{
    uint64_t spare = 0;
    if (sink_spare_memory(output, steps_memory(state), &spare) != DONE)
        return FAILED;
    const stencl_array *array = &state->array;
    const uint64_t needed = 2 * bytes_as(array, one->dtype) +
                            (array->dtype == one->dtype ? 0 : bytes_as(array, array->dtype));
    return needed <= spare / MEMORY_MARGIN ? step_in_memory(state, one, count, output)
                                           : step_in_files(state, one, count, output, spare);
}
