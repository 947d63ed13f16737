#include "stream/slab_plan.h"

#include "base/error.h"
#include "base/integers.h"
#include "stencil/boxes.h"
#include "stencil/run.h"

enum {
    /* Nothing overlaps the first upload or the last download, and each cut sends a halo twice. */
    WANTED_SLAB_COUNT = 16,
    SMALL_SLOT_BYTES = 4 << 20,
    PACKED_SLOT_BYTES = 24 << 20,
    PINNED_SLOT_BYTES = 68 << 20,
    /* The context keeps its slots, so even a wide stencil gets no more. */
    MAX_SLOT_BYTES = 256 << 20,
    /* A cut for the sake of speed leaves at least this many radii, and points in a row. */
    THICK_RADII = 8,
    LONG_RUN_POINTS = 64 << 10,
    /* A shorter run is cheaper to pack than to queue. */
    DIRECT_RUN_BYTES = 32 << 10,
};

static bool is_pinned(const stencl_context *context, const slab_plan *plan, int index)
{
    const view *array = &plan->work.arrays[index];
    const grid points = footprint_grid(&plan->reads, &plan->work.points, index);
    const span bytes = view_span(array, &points);
    return context_is_pinned(context, array->host + bytes.first, (size_t)(bytes.end - bytes.first));
}

static void find_bundles(slab_plan *plan, const stencl_context *context)
{
    const job *work = &plan->work;
    for (int k = 0; k < job_array_count(work); k++) {
        const view *array = &work->arrays[k];
        plan->device_has_halo |= !array->host && plan->reads.has_halo[k];
        const int together = view_is_interleaved(array) ? array->components : 1;
        for (int first = 0; array->host && first < array->components; first += together) {
            bundle *added = &plan->bundles[plan->bundle_count++];
            *added = (bundle){k, first, together * (int64_t)stencl_dtype_size(array->dtype),
                              .direct = !context->device.shares_host_memory &&
                                        is_pinned(context, plan, k)};
            view_sort_axes(array, &work->points, added->order);
        }
    }
}

static bool keeps_true_ends(const slab_plan *plan, int axis)
{
    return plan->device_has_halo && plan->reads.wraps[axis];
}

/* Gives each bundle room for the box, and returns the size of a slot. */
static int64_t share_slot(void *data, const int64_t *box)
{
    slab_plan *plan = data;
    const grid *points = &plan->work.points;
    int64_t core = 1;
    int64_t with_halo = 1;
    for (int axis = 0; axis < points->ndim; axis++) {
        core *= box[axis];
        with_halo *= keeps_true_ends(plan, axis)
                         ? grid_extent(points, axis)
                         : footprint_extent(&plan->reads, points, axis, box[axis]);
    }
    plan->slot_bytes = 0;
    for (int k = 0; k < plan->bundle_count; k++) {
        bundle *arrays = &plan->bundles[k];
        const int64_t count = plan->reads.has_halo[arrays->array] ? with_halo : core;
        arrays->offset = plan->slot_bytes;
        plan->slot_bytes += round_up(count * arrays->point_bytes, CACHE_LINE) + CACHE_LINE;
    }
    return plan->slot_bytes;
}

/* Where slabs keep an axis's true ends, a host array with a halo needs all of it in each. */
static bool can_cut(const slab_plan *plan, int axis)
{
    for (int k = 0; k < plan->bundle_count; k++)
        if (keeps_true_ends(plan, axis) && plan->reads.has_halo[plan->bundles[k].array])
            return false;
    return true;
}

static int64_t wanted_slot_bytes(slab_plan *plan, const stencl_context *context)
{
    if (context->device.shares_host_memory)
        return SMALL_SLOT_BYTES;
    int64_t most = PINNED_SLOT_BYTES;
    for (int k = 0; k < plan->bundle_count; k++)
        if (!plan->bundles[k].direct)
            most = PACKED_SLOT_BYTES;
    const int64_t even_share = share_slot(plan, plan->box) / (WANTED_SLAB_COUNT - 1);
    return min64(max64(even_share, SMALL_SLOT_BYTES), most);
}

static int64_t largest_slot_bytes(const stencl_context *context, const stencil *st)
{
    const stencl_device_info *info = &context->device.info;
    uint64_t taken = context->device_bytes + (uint64_t)stencil_temporary_limit(context, st);
    for (int slot = 0; slot < MAX_RING_SLOTS; slot++)
        taken -= context->scratch[SCRATCH_SLABS + slot].size;
    /* Half of what is left, since the kernels and other programs need some too. */
    uint64_t room = info->memory > taken ? (info->memory - taken) / 2 : info->memory / 8;
    if (room > info->largest_buffer)
        room = info->largest_buffer;
    return min64((int64_t)(room / MAX_RING_SLOTS), MAX_SLOT_BYTES);
}

static stencl_status check_runs(void *data, const transfer *box)
{
    bool *direct = data;
    *direct = *direct && (box->axis_count == 0 || box->run_bytes >= DIRECT_RUN_BYTES);
    return STENCL_OK;
}

void slab_plan_make(slab_plan *plan, const stencl_context *context, const stencil *st,
                    const footprint *reads, const job *work)
{
    *plan = (slab_plan){.work = *work, .reads = *reads};
    footprint_trim(reads, &plan->work.points);
    find_bundles(plan, context);

    memcpy(plan->box, work->points.shape, sizeof plan->box);
    const int64_t largest = largest_slot_bytes(context, st);
    box_cutter cutter = {
        &plan->work.points, plan->bundles[0].order, reads->radius, share_slot, plan,
        .box = plan->box};
    for (int axis = 0; axis < work->points.ndim; axis++)
        cutter.keeps_whole[axis] = !can_cut(plan, axis);
    box_cut(&cutter, THICK_RADII, LONG_RUN_POINTS,
            min64(wanted_slot_bytes(plan, context), largest));
    box_cut(&cutter, 2, 1, largest);
    box_cut(&cutter, 0, 1, largest);
    share_slot(plan, plan->box);

    slab sample = {.points.ndim = work->points.ndim};
    memcpy(sample.points.shape, plan->box, sizeof plan->box);
    int64_t slab_count = 1;
    for (int axis = 0; axis < work->points.ndim; axis++)
        slab_count *= divide_up(work->points.shape[axis], plan->box[axis]);
    plan->slot_count = plan->slot_bytes > largest ? 1 : (int)min64(slab_count, MAX_RING_SLOTS);
    for (int k = 0; k < plan->bundle_count; k++) {
        bundle *arrays = &plan->bundles[k];
        slab_for_each_transfer(plan, &sample, arrays, check_runs, &arrays->direct);
    }
}

slab_layout slab_lay_out(const slab_plan *plan, const slab *part, const bundle *arrays)
{
    slab_layout layout = {.points = footprint_grid(&plan->reads, &part->points, arrays->array)};
    int64_t size = arrays->point_bytes;
    int64_t halo_bytes = 0;
    for (int rank = layout.points.ndim - 1; rank >= 0; rank--) {
        const int axis = arrays->order[rank];
        layout.strides[axis] = size;
        halo_bytes += layout.points.before[axis] * size;
        size *= grid_extent(&layout.points, axis);
    }
    layout.first_point = arrays->offset + round_up(halo_bytes, CACHE_LINE);
    layout.bytes.first = layout.first_point - halo_bytes;
    layout.bytes.end = layout.bytes.first + size;
    return layout;
}

stencl_status slab_for_each_transfer(const slab_plan *plan, const slab *part, const bundle *arrays,
                                     transfer_visitor visit, void *data)
{
    const grid *whole = &plan->work.points;
    const view array = view_component(&plan->work.arrays[arrays->array], arrays->component);
    const slab_layout layout = slab_lay_out(plan, part, arrays);
    int64_t done[STENCL_MAX_DIMS] = {0}; /* an odometer over the slab, halo included */
    for (bool more = true; more;) {
        transfer box = {.first = {array.host + array.offset, layout.bytes.first},
                        .run_bytes = arrays->point_bytes};
        more = false;
        for (int rank = whole->ndim - 1; rank >= 0; rank--) {
            const int axis = arrays->order[rank];
            const int64_t length = grid_extent(whole, axis);
            const int64_t wanted = part->start[axis] - layout.points.before[axis] + done[axis];
            const int64_t index = wrapped(whole->before[axis] + wanted, length);
            const int64_t left = grid_extent(&layout.points, axis) - done[axis];
            const int64_t count = min64(left, length - index);
            box.first.host += (index - whole->before[axis]) * array.strides[axis];
            box.first.slab += done[axis] * layout.strides[axis];
            transfer_repeat(&box,
                            (transfer_axis){count, array.strides[axis], layout.strides[axis]});
            if (!more) {
                more = count < left;
                done[axis] = more ? done[axis] + count : 0;
            }
        }
        TRY(visit(data, &box));
    }
    return STENCL_OK;
}
