#include "stream/stream_plan.h"

#include "base/integers.h"
#include "base/text.h"
#include "stencil/boxes.h"
#include "stream/loan.h"

#include <inttypes.h>

enum {
    /* On a CPU a slab should stay in the cache from its read to its write. Any other device wants
     * enough to overlap its own copies. */
    CACHED_SLOT_BYTES = 4 << 20,
    COPIED_SLOT_BYTES = 64 << 20,
    /* Where memory allows, a slab is this many radii thick, so that its halo costs little. */
    THICK_RADII = 2,
};

/* Sizes stop here, so that sums of them cannot overflow. */
static const int64_t TOO_MANY_BYTES = INT64_C(1) << 57;

static int64_t capped_product(int64_t a, int64_t b)
{
    int64_t product;
    return checked_multiply(a, b, &product) ? min64(product, TOO_MANY_BYTES) : TOO_MANY_BYTES;
}

static void find_tracks(stream_plan *plan, const stencl_operator *op)
{
    plan->track_count = op->input_count + op->output_count;
    for (int k = 0; k < plan->track_count; k++) {
        const view *elements = &plan->work.arrays[k];
        track *array = &plan->tracks[k];
        array->layers = op->layout == STENCL_LAYOUT_PLANAR ? elements->components : 1;
        array->has_halo = plan->reads.has_halo[k];
        array->point_bytes =
            (int64_t)stencl_dtype_size(elements->dtype) * elements->components / array->layers;
    }
}

/* Lays out slabs of one shape, and returns the memory that they take. */
static int64_t lay_out(void *data, const int64_t *box)
{
    stream_plan *plan = data;
    const grid *points = &plan->work.points;
    const int64_t planes = box[plan->axis];
    int64_t plane_points = 1;
    for (int axis = plan->axis + 1; axis < points->ndim; axis++)
        plane_points *= box[axis];
    const int64_t with_halo = footprint_extent(&plan->reads, points, plan->axis, planes);

    plan->slot_bytes = plan->spare_bytes = 0;
    for (int k = 0; k < plan->track_count; k++) {
        track *array = &plan->tracks[k];
        array->plane_bytes = capped_product(plane_points, array->point_bytes);
        array->offset = plan->slot_bytes;
        const int64_t bytes = capped_product(array->plane_bytes * array->layers,
                                             array->has_halo ? with_halo : planes);
        plan->slot_bytes += round_up(bytes, CACHE_LINE);
        if (array->has_halo && array->layers > 1 && with_halo > planes)
            plan->spare_bytes = max64(plan->spare_bytes, bytes);
    }
    plan->slot_bytes = loan_room(plan->target, plan->slot_bytes);
    const int64_t scratch =
        capped_product(capped_product(plane_points, with_halo), plan->temporaries.point_bytes);
    return plan->slot_count * plan->slot_bytes + plan->spare_bytes +
           min64(scratch, plan->temporaries.limit);
}

/* The memory for slabs of `planes` on the plan's axis, which become the plan's. */
static int64_t take_planes(stream_plan *plan, int64_t planes)
{
    for (int axis = 0; axis < plan->work.points.ndim; axis++)
        plan->box[axis] = axis > plan->axis ? plan->work.points.shape[axis] : 1;
    plan->box[plan->axis] = planes;
    return lay_out(plan, plan->box);
}

/* The most planes that fit in `budget`, or 0. */
static int64_t planes_within(stream_plan *plan, int64_t budget)
{
    take_planes(plan, plan->work.points.shape[plan->axis]);
    return box_thickest(&(box_cutter){.bytes = lay_out, .data = plan, .box = plan->box}, plan->axis,
                        budget);
}

/* A slab is one unbroken range, so only axes with no halo can be stepped singly. */
static bool can_step_singly(const stream_plan *plan)
{
    const grid *points = &plan->work.points;
    return plan->axis + 1 < points->ndim &&
           (plan->reads.radius[plan->axis] == 0 || points->shape[plan->axis] == 1);
}

static bool cut(stream_plan *plan, int slot_count, int64_t slot_bytes, int64_t budget)
{
    const int64_t wanted = min64(slot_count * slot_bytes, budget);
    plan->slot_count = slot_count;
    plan->axis = 0;
    while (can_step_singly(plan) && planes_within(plan, wanted) == 0)
        plan->axis++;

    const int64_t thick = max64(THICK_RADII * plan->reads.radius[plan->axis], 1);
    const int64_t length = plan->work.points.shape[plan->axis];
    int64_t planes = min64(max64(planes_within(plan, wanted), thick), planes_within(plan, budget));
    if (planes == 0)
        return false;
    /* A short axis that wraps takes less room whole than in part. */
    if (take_planes(plan, length) <= take_planes(plan, planes))
        planes = length;
    take_planes(plan, planes);
    return true;
}

stencl_status stream_plan_make(stream_plan *plan, const stencl_context *context,
                               stencl_operator *op, uint64_t max_memory)
{
    plan->target = &context->device;
    plan->reads = footprint_of(&op->stencil, &plan->work);
    find_tracks(plan, op);
    const bool shared = context->device.shares_host_memory;
    if (shared)
        TRY(stencil_temporaries(context, &op->stencil, &plan->work, &plan->temporaries));

    const int64_t limit =
        max_memory < (uint64_t)TOO_MANY_BYTES ? (int64_t)max_memory : TOO_MANY_BYTES - 1;
    const int64_t slot_bytes = shared ? CACHED_SLOT_BYTES : COPIED_SLOT_BYTES;
    /* Elsewhere a slab is done by the time that it is queued, and a second only fills the cache. */
    const bool overlaps = shared && context->device.backend->has_driver;
    if ((overlaps && cut(plan, 2, slot_bytes, limit)) || cut(plan, 1, slot_bytes, limit))
        return STENCL_OK;

    const int64_t whole = take_planes(plan, plan->work.points.shape[plan->axis]);
    const uint64_t needed = (uint64_t)min64(take_planes(plan, 1), whole);
    return FAIL(STENCL_ERROR_MEMORY,
                "max_memory is %s, but the thinnest slab needs %s (%" PRIu64 " bytes)",
                bytes_text(max_memory).text, bytes_text(needed).text, needed);
}
