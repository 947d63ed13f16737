#include "chain.h"

#include "elements.h"
#include "job.h"

#include <math.h>
#include <stdio.h>

enum { FILL_LENGTH = 1 << 14 };

/* Gives the places of a list's names, and their number. A new name gets the next place. */
static int find_names(chain_job *task, const char *list, int *places)
{
    int count = 0;
    char name[sizeof task->arrays->name];
    for (int used = 0; sscanf(list, " %15[a-z_]%n", name, &used) == 1; count++) {
        int place = 0;
        while (place < task->array_count && strcmp(task->arrays[place].name, name) != 0)
            place++;
        if (place == task->array_count)
            memcpy(task->arrays[task->array_count++].name, name, sizeof name);
        places[count] = place;
        list += used + (list[used] == ',');
    }
    return count;
}

static stencl_status create_stage(chain_job *task, const chain_stage *stage, stencl_operator **op)
{
    filter f = stage->filter;
    f.ndim = task->work->rank;
    f.options.struct_size = sizeof f.options;
    f.options.border = f.options.border ? f.options.border : task->work->filter.options.border;
    if (!stage->source)
        return create_filter(task->bench->context, &f, op);
    return stencl_point_function_create(
        task->bench->context, f.ndim,
        STENCL_POINT_FUNCTION(.source = stage->source, .inputs = stage->inputs,
                              .outputs = stage->outputs, .scalars = "dt", .radius = 1),
        &f.options, op);
}

static bool create_operators(chain_job *task, outcome *result)
{
    const chain *recipe = task->work->chain;
    stencl_stage stages[MAX_CHAIN_STAGES];
    for (int k = 0; k < MAX_CHAIN_STAGES && recipe->stages[k].inputs; k++) {
        const chain_stage *own = &recipe->stages[k];
        if (!outcome_accept(result, create_stage(task, own, &task->stages[k])))
            return false;
        stages[task->stage_count++] = (stencl_stage)STENCL_STAGE(
            task->stages[k], own->inputs, own->outputs, .scalars = own->source ? "dt" : NULL);
        find_names(task, own->outputs, (int[MAX_CHAIN_ARRAYS]){0});
    }
    const stencl_pipeline *whole =
        STENCL_PIPELINE(.inputs = recipe->inputs, .outputs = recipe->outputs, .scalars = "dt",
                        .stages = stages, .stage_count = (size_t)task->stage_count);
    return outcome_accept(result,
                          stencl_pipeline_create(task->bench->context, whole, &task->fused));
}

static bool take_array(const chain_job *task, stencl_array *array, outcome *result)
{
    stencl_context *context = task->bench->context;
    *array = stencl_host_array(NULL, STENCL_FLOAT32, task->work->rank, task->work->shape);
    return outcome_accept(result,
                          task->bench->is_cpu
                              ? stencl_pinned_create(context, task->array_size, &array->data)
                              : stencl_buffer_create(context, task->array_size, &array->buffer));
}

/* From the rig's noise, whose magnitudes lie between 1/2 and 1. */
static bool fill_input(const chain_job *task, int index, outcome *result)
{
    const float *noise = (const float *)(const void *)task->bench->input.host + index;
    const size_t count = task->array_size / sizeof(float);
    for (size_t start = 0; start < count; start += FILL_LENGTH) {
        float part[FILL_LENGTH];
        const size_t length = count - start < FILL_LENGTH ? count - start : FILL_LENGTH;
        for (size_t k = 0; k < length; k++)
            part[k] = fabsf(noise[start + k]) - 0.5F;
        if (!bytes_write(&task->inputs[index], start * sizeof(float), part, length * sizeof(float),
                         result))
            return false;
    }
    return true;
}

static bool take_arrays(chain_job *task, outcome *result)
{
    const int array_count = task->array_count + task->output_count * (task->work->steps > 1);
    const size_t noise_size = task->array_size + MAX_CHAIN_ARRAYS * sizeof(double);
    if (!rig_has_room(task->bench, (size_t)(array_count + task->output_count) * task->array_size,
                      result) ||
        !rig_prepare(task->bench, STENCL_FLOAT32, noise_size, 0, result))
        return false;
    for (int place = 0; place < task->array_count; place++)
        if (!take_array(task, &task->arrays[place].array, result))
            return false;
    for (int index = 0; index < task->input_count; index++) {
        task->inputs[index] = task->arrays[index].array;
        if (!fill_input(task, index, result))
            return false;
    }
    for (int index = 0; index < task->output_count; index++) {
        named_array *output = &task->arrays[task->input_count + index];
        task->outputs[index] = output->array;
        if (task->work->steps > 1 && !take_array(task, &output->other, result))
            return false;
    }
    return true;
}

bool chain_prepare(chain_job *task, rig *bench, const workload *work, outcome *result)
{
    *task = (chain_job){.bench = bench, .work = work};
    task->array_size = (size_t)shape_count(work->rank, work->shape) * sizeof(float);
    int places[MAX_CHAIN_ARRAYS];
    task->input_count = find_names(task, work->chain->inputs, places);
    task->output_count = find_names(task, work->chain->outputs, places);
    return create_operators(task, result) && take_arrays(task, result);
}

void chain_release(chain_job *task)
{
    for (const named_array *own = task->arrays; own < task->arrays + task->array_count; own++) {
        stencl_buffer_release(own->array.buffer);
        stencl_buffer_release(own->other.buffer);
        stencl_pinned_release(task->bench->context, own->array.data);
        stencl_pinned_release(task->bench->context, own->other.data);
    }
    for (int k = 0; k < task->stage_count; k++)
        stencl_operator_release(task->stages[k]);
    stencl_operator_release(task->fused);
}

bool chain_run_fused(void *task, outcome *result)
{
    const chain_job *self = task;
    const double *dt = &self->work->chain->dt;
    const int steps = self->work->steps;
    return outcome_accept(
        result, steps > 1 ? stencl_run_steps(self->fused, self->inputs, self->outputs, dt, steps)
                          : stencl_run(self->fused, self->inputs, self->outputs, dt));
}

/* The array that a name stands for at a step. The last step writes the outputs themselves. */
static stencl_array array_at(const chain_job *task, int place, int step)
{
    if (place < task->output_count && step > 0) {
        place += task->input_count;
        step--;
    }
    const named_array *own = &task->arrays[place];
    const bool is_output =
        place >= task->input_count && place < task->input_count + task->output_count;
    return is_output && (task->work->steps - step) % 2 == 0 ? own->other : own->array;
}

bool chain_run_separately(void *task, outcome *result)
{
    chain_job *self = task;
    const chain *recipe = self->work->chain;
    int places[MAX_CHAIN_STAGES][2][MAX_CHAIN_ARRAYS] = {{{0}}};
    for (int k = 0; k < self->stage_count; k++) {
        find_names(self, recipe->stages[k].inputs, places[k][0]);
        find_names(self, recipe->stages[k].outputs, places[k][1]);
    }
    for (int step = 0; step < self->work->steps; step++) {
        for (int k = 0; k < self->stage_count; k++) {
            stencl_array inputs[MAX_CHAIN_ARRAYS];
            stencl_array outputs[MAX_CHAIN_ARRAYS];
            for (int index = 0; index < MAX_CHAIN_ARRAYS; index++) {
                inputs[index] = array_at(self, places[k][0][index], step);
                outputs[index] = array_at(self, places[k][1][index], step);
            }
            const double *dt = recipe->stages[k].source ? &recipe->dt : NULL;
            if (!outcome_accept(result, stencl_run(self->stages[k], inputs, outputs, dt)))
                return false;
        }
    }
    return true;
}
