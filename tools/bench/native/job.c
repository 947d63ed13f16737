#include "job.h"

#include "elements.h"

#include <stdlib.h>

/* Random weights, so that no symmetry, zero or product of rows saves any work. */
static void make_kernel(job *task)
{
    const int64_t size = task->work->kernel_size;
    const int64_t shape[STENCL_MAX_DIMS] = {size, size, size};
    const int rank = task->work->rank;
    task->kernel = array_with_strides(stencl_host_array(
        allocate(shape_count(rank, shape), sizeof(float)), STENCL_FLOAT32, rank, shape));
    uint64_t seed = 1;
    array_randomize(&task->kernel, 1, &seed);
    task->filter.kernel = &task->kernel;
}

stencl_status create_filter(stencl_context *context, const filter *f, stencl_operator **op)
{
    switch (f->kind) {
    case FILTER_GRADIENT: return stencl_gradient_create(context, f->ndim, &f->options, op);
    case FILTER_SOBEL: return stencl_sobel_create(context, f->ndim, &f->options, op);
    case FILTER_LAPLACIAN: return stencl_laplacian_create(context, f->ndim, &f->options, op);
    case FILTER_GAUSSIAN: return stencl_gaussian_create(context, f->ndim, &f->options, op);
    case FILTER_HESSIAN: return stencl_hessian_create(context, f->ndim, &f->options, op);
    case FILTER_STRUCTURE_TENSOR:
        return stencl_structure_tensor_create(context, f->ndim, &f->options, op);
    case FILTER_FRANGI: return stencl_frangi_create(context, f->ndim, &f->options, op);
    case FILTER_CORRELATE:
        return stencl_correlate_create(context, f->ndim, f->kernel, &f->options, op);
    default:
        return stencl_taps_create(context, f->ndim, f->tap_count, f->offsets, f->weights,
                                  &f->options, op);
    }
}

static stencl_status create_operator(job *task)
{
    stencl_context *context = task->bench->context;
    const filter *f = &task->filter;
    if (task->work->function)
        return stencl_point_function_create(context, f->ndim, task->work->function, &f->options,
                                            &task->op);
    if (f->kind == FILTER_CORRELATE)
        make_kernel(task);
    return create_filter(context, f, &task->op);
}

/* Shifts a dense array by some elements, and returns its size. */
static size_t shift_array(stencl_array *array, int shift)
{
    const size_t element = stencl_dtype_size(array->dtype);
    array->offset = shift * (int64_t)element;
    return (size_t)shape_count(array->ndim, array->shape) * element;
}

static job describe_job(rig *bench, const workload *work)
{
    job task = {.bench = bench, .work = work, .filter = work->filter};
    filter *f = &task.filter;
    f->options.struct_size = sizeof f->options;
    f->ndim = work->rank;
    int64_t grid[STENCL_MAX_DIMS] = {0};
    memcpy(grid, work->shape, sizeof work->shape);
    if (work->channels) {
        grid[f->ndim++] = work->channels;
        f->options.axes = STENCL_AXIS(work->rank) - 1;
    }
    task.input = filter_input(f, work->input_dtype, grid);
    task.output = filter_output(f, f->options.result, work->output_dtype, grid);
    uint32_t results[MAX_RESULTS];
    task.output.shape[0] *= filter_results(f, results);
    task.input_size = shift_array(&task.input, work->shift);
    task.output_size = shift_array(&task.output, work->shift);
    return task;
}

static bool place_arrays(job *task, placement place, outcome *result)
{
    rig *bench = task->bench;
    const size_t output_end = (size_t)task->output.offset + task->output_size;
    if (!rig_prepare(bench, task->input.dtype, (size_t)task->input.offset + task->input_size,
                     output_end, result))
        return false;
    if (place == PLACE_AT_DEVICE && !bench->is_cpu) {
        task->input.buffer = bench->input.buffer;
        task->output.buffer = bench->output.buffer;
        return true;
    }
    if (!rig_prepare_host_output(bench, output_end, result))
        return false;
    task->input.data = bench->input.host;
    task->output.data = bench->output.host;
    return true;
}

bool job_prepare(job *task, rig *bench, const workload *work, placement place, outcome *result)
{
    *task = describe_job(bench, work);
    return outcome_accept(result, create_operator(task)) && place_arrays(task, place, result);
}

void job_split_output(const job *task, const stencl_array *whole, const int64_t *grid,
                      stencl_array parts[MAX_RESULTS])
{
    uint32_t results[MAX_RESULTS];
    const int count = filter_results(&task->filter, results);
    for (int k = 0; k < count; k++) {
        parts[k] = filter_output(&task->filter, results[k], whole->dtype, grid);
        parts[k].data = whole->data;
        parts[k].buffer = whole->buffer;
        parts[k].offset = whole->offset + k * shape_count(parts[k].ndim, parts[k].shape) *
                                              (int64_t)stencl_dtype_size(whole->dtype);
    }
}

void job_release(job *task)
{
    stencl_operator_release(task->op);
    free(task->kernel.data);
}

bool with_job(rig *bench, const workload *work, placement place, job_use *use, outcome *result)
{
    job task;
    const bool done = job_prepare(&task, bench, work, place, result) && use(&task, result);
    job_release(&task);
    return done;
}

bool job_run(void *task, outcome *result)
{
    const job *self = task;
    stencl_array parts[MAX_RESULTS];
    const bool has_parts = filter_has_tensor(&self->filter);
    if (has_parts)
        job_split_output(self, &self->output, self->input.shape, parts);
    return outcome_accept(
        result, stencl_run(self->op, &self->input, has_parts ? parts : &self->output, NULL));
}

bool job_run_and_wait(void *task, outcome *result)
{
    const job *self = task;
    return job_run(task, result) && outcome_accept(result, stencl_wait(self->bench->context));
}
