#include "stream/pieces.h"

#include "base/error.h"
#include "base/integers.h"
#include "runtime/watcher.h"
#include "stencil/boxes.h"
#include "stencil/footprint.h"
#include "stencil/order.h"
#include "stream/host_arrays.h"

enum {
    /* A GPU is that much faster, and its overlapped copies run dry at the end of each piece. */
    GPU_PIECE_FACTOR = 8,
    /* Early stages compute their margins again for each piece, so it is this many of them thick. */
    THICK_MARGINS = 64,
    LONG_RUN_POINTS = 4096,
};

int64_t piece_steps = INT64_C(10000000000);

static int64_t count_points(void *data, const int64_t *box)
{
    grid piece = *(const grid *)data;
    memcpy(piece.shape, box, sizeof piece.shape);
    return grid_count(&piece);
}

bool pieces_plan(const stencl_operator *op, const job *work, int64_t *box)
{
    if (!watcher_is_set() || op->load.has_reductions)
        return false;
    const int factor = op->context->device.info.type == STENCL_DEVICE_GPU ? GPU_PIECE_FACTOR : 1;
    const int64_t most_points =
        (int64_t)((double)(factor * piece_steps) / workload_point_steps(&op->load, work));
    if (grid_count(&work->points) <= most_points)
        return false;

    const stencil *st = &op->stencil;
    offsets widest = CENTRE;
    for (int index = 0; index < st->stage_count; index++)
        widen(&widest, st->margins[index]);
    const footprint margins = footprint_within(st, widest);
    footprint thinnest = footprint_within(st, st->radius);
    const axis_order order = axis_order_of(st, work);
    grid points = work->points;
    memcpy(box, points.shape, sizeof points.shape);
    box_cutter cutter = {&points, order.axes, thinnest.radius, count_points, &points, .box = box};
    for (int axis = 0; axis < points.ndim; axis++) {
        thinnest.radius[axis] = max64(thinnest.radius[axis], THICK_MARGINS * margins.radius[axis]);
        cutter.keeps_whole[axis] = margins.wraps[axis] && margins.radius[axis] > 0;
    }
    box_cut(&cutter, 1, LONG_RUN_POINTS, most_points);
    return true;
}

typedef struct piecework {
    stencl_context *runner;
    stencil *st;
    bool has_begun;
} piecework;

static stencl_status run_piece(void *data, const job *piece, const int64_t *start)
{
    (void)start;
    piecework *run = data;
    TRY(run->has_begun ? watcher_announce(STENCL_ACTIVITY_PIECE) : STENCL_OK);
    run->has_begun = true;
    TRY(context_enter(run->runner));
    const stencl_status status = run_with_host_arrays(run->runner, run->st, piece);
    context_leave(run->runner);
    return status;
}

stencl_status pieces_run(stencl_context *runner, stencl_operator *op, const job *work,
                         const int64_t *box)
{
    return for_each_box(work, box, run_piece, &(piecework){runner, &op->stencil, false});
}
