#include "stencil/boxes.h"

#include "base/error.h"
#include "base/integers.h"

int64_t box_thickest(const box_cutter *cutter, int axis, int64_t budget)
{
    int64_t trial[STENCL_MAX_DIMS];
    memcpy(trial, cutter->box, sizeof trial);
    int64_t fits = 0;
    int64_t too_thick = trial[axis];
    if (cutter->bytes(cutter->data, trial) <= budget)
        return too_thick;
    while (too_thick - fits > 1) {
        trial[axis] = fits + (too_thick - fits) / 2;
        *(cutter->bytes(cutter->data, trial) <= budget ? &fits : &too_thick) = trial[axis];
    }
    return fits;
}

void box_cut(const box_cutter *cutter, int64_t radii, int64_t run_points, int64_t budget)
{
    int64_t inner_points = grid_count(cutter->points);
    for (int rank = 0; rank < cutter->points->ndim; rank++) {
        const int axis = cutter->order[rank];
        const int64_t length = cutter->points->shape[axis];
        inner_points /= length;
        const int64_t thinnest =
            max64(radii * cutter->radius[axis], divide_up(run_points, inner_points));
        if (cutter->keeps_whole[axis] || thinnest >= cutter->box[axis])
            continue;
        const int64_t thickness = max64(box_thickest(cutter, axis, budget), thinnest);
        cutter->box[axis] = divide_up(length, divide_up(length, thickness));
    }
}

stencl_status for_each_box(const job *work, const int64_t *box, box_visitor visit, void *data)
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
