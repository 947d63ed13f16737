#include "check.h"

#include "elements.h"
#include "wide_check.h"

enum {
    SAMPLE_COUNT = 40,
    WIDE_SAMPLE_COUNT = 16, /* each reads much of the array */
    SAMPLE_LENGTH = 80,
    MAX_POINT_SIZE = 12 * sizeof(float), /* the components or channels of one point */
    SPOILED_BYTE = 0x7f,                 /* huge in every type */
};

/* A part of one row. In the output it is one run of bytes in each plane. */
typedef struct excerpt {
    int64_t start[STENCL_MAX_DIMS];
    int64_t shape[STENCL_MAX_DIMS];
    size_t plane_count;
    size_t plane_size;
    size_t offset;
    size_t size;
} excerpt;

/* The first samples are the corners. The others lie anywhere, and often on a face. */
static int64_t choose_start(int index, int axis, int64_t last, uint64_t *state)
{
    const int64_t side = index < 8 ? (index >> axis) & 1 : random_below(state, 6);
    return side == 0 ? 0 : side == 1 ? last : random_below(state, last + 1);
}

static excerpt choose_sample(const job *task, int index)
{
    const workload *work = task->work;
    const stencl_options *options = &task->filter.options;
    const bool planar = filter_components(&task->filter, options->result) &&
                        options->layout == STENCL_LAYOUT_PLANAR;
    excerpt part = {.plane_count = planar ? (size_t)task->output.shape[0] : 1};
    part.plane_size = task->output_size / part.plane_count;
    part.shape[work->rank] = work->channels;

    uint64_t state = (uint64_t)index;
    const int x = work->rank - 1;
    const int64_t length = work->shape[x] < SAMPLE_LENGTH ? work->shape[x] : SAMPLE_LENGTH;
    int64_t point = 0;
    for (int axis = 0; axis <= x; axis++) {
        part.shape[axis] = axis == x ? length : 1;
        part.start[axis] = choose_start(index, axis, work->shape[axis] - part.shape[axis], &state);
        point = point * work->shape[axis] + part.start[axis];
    }
    const size_t point_size = part.plane_size / (size_t)shape_count(work->rank, work->shape);
    part.offset = (size_t)point * point_size;
    part.size = (size_t)length * point_size;
    return part;
}

bool spoil_samples(const job *task, outcome *result)
{
    unsigned char spoiled[SAMPLE_LENGTH * MAX_POINT_SIZE];
    memset(spoiled, SPOILED_BYTE, sizeof spoiled);
    for (int index = 0; index < SAMPLE_COUNT; index++) {
        const excerpt part = choose_sample(task, index);
        for (size_t plane = 0; plane < part.plane_count; plane++)
            if (!bytes_write(&task->output, plane * part.plane_size + part.offset, spoiled,
                             part.size, result))
                return false;
    }
    return true;
}

static bool check_sample(const job *task, const excerpt *part, outcome *result)
{
    _Alignas(double) unsigned char found[SAMPLE_LENGTH * MAX_POINT_SIZE];
    for (size_t plane = 0; plane < part->plane_count; plane++)
        if (!bytes_read(&task->output, plane * part->plane_size + part->offset,
                        found + plane * part->size, part->size, result))
            return false;
    const filter *f = &task->filter;
    stencl_array outputs[MAX_RESULTS];
    job_split_output(task, &(stencl_array){.data = found, .dtype = task->output.dtype}, part->shape,
                     outputs);

    stencl_array input = task->input;
    input.data = task->bench->input.host;
    input.buffer = NULL;
    if (!outcome_accept(result, stencl_array_region(&input, part->start, part->shape)))
        return false;
    complaint why;
    if (wide_check_applies(task)
            ? wide_check(task, part->start, part->shape[f->ndim - 1], outputs->data, &why)
            : reference_check(f, &input, outputs, &why))
        return true;
    return outcome_stop(result, VERDICT_FAILED, "wrong in the sample from %lld %lld %lld: %s",
                        (long long)part->start[0], (long long)part->start[1],
                        (long long)part->start[2], why.text);
}

bool check_samples(const job *task, outcome *result)
{
    const int count = wide_check_applies(task) || task->filter.kind == FILTER_FRANGI
                          ? WIDE_SAMPLE_COUNT
                          : SAMPLE_COUNT;
    for (int index = 0; index < count; index++) {
        const excerpt part = choose_sample(task, index);
        if (!check_sample(task, &part, result))
            return false;
    }
    return true;
}

bool time_checked(job *task, timing_mode mode, timed_work work, double *seconds, outcome *result)
{
    return spoil_samples(task, result) &&
           time_median(task->bench, mode, work, task, seconds, result) &&
           check_samples(task, result);
}
