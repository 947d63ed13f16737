#include "stencil/job.h"

#include "base/error.h"
#include "base/integers.h"

static bool type_needs_float64(stencl_dtype dtype, bool is_input)
{
    return dtype == STENCL_FLOAT64 ||
           (is_input && (dtype == STENCL_UINT32 || dtype == STENCL_INT32));
}

bool job_is_float64(const job *work)
{
    for (int array = 0; array < work->input_count + work->output_count; array++)
        if (type_needs_float64(work->arrays[array].dtype, array < work->input_count))
            return true;
    return false;
}

void job_narrow(job *work, int axis, int64_t start, int64_t count)
{
    grid *points = &work->points;
    points->before[axis] += start;
    points->after[axis] += points->shape[axis] - start - count;
    points->shape[axis] = count;
    for (int array = 0; array < work->input_count + work->output_count; array++)
        work->arrays[array].offset += start * work->arrays[array].strides[axis];
}

stencl_status job_for_each_box(const job *work, const int64_t *box, box_visitor visit, void *data)
{
    const grid *points = &work->points;
    int64_t start[STENCL_MAX_DIMS] = {0};
    for (;;) {
        job part = *work;
        for (int axis = 0; axis < points->ndim; axis++)
            job_narrow(&part, axis, start[axis],
                       min64(box[axis], points->shape[axis] - start[axis]));
        TRY(visit(data, &part, start));
        int axis = points->ndim - 1;
        for (; axis >= 0 && points->shape[axis] - start[axis] <= box[axis]; axis--)
            start[axis] = 0;
        if (axis < 0)
            return STENCL_OK;
        start[axis] += box[axis];
    }
}
