#include "stream/slab_plan.h"

#include "base/error.h"
#include "base/integers.h"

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

static char *first_element(const view *array)
{
    return array->host + array->offset;
}

static bool extends(const slab_plan *plan, const bundle *arrays, int next)
{
    const job *work = &plan->work;
    const view *head = &work->arrays[arrays->first];
    const view *added = &work->arrays[next];
    return next == arrays->first + arrays->count && next != work->input_count &&
           plan->reads.has_halo[next] == plan->reads.has_halo[arrays->first] &&
           added->dtype == head->dtype &&
           first_element(added) == first_element(head) + arrays->point_bytes &&
           memcmp(added->strides, head->strides, (size_t)work->points.ndim * sizeof(int64_t)) == 0;
}

/* An axis that is broadcast counts as the slowest. */
static uint64_t slowness(const view *array, int axis)
{
    return (uint64_t)abs64(array->strides[axis]) - 1;
}

static void sort_axes(const view *array, int ndim, int *order)
{
    for (int sorted = 0; sorted < ndim; sorted++) {
        const int axis = ndim - 1 - sorted;
        int at = sorted;
        for (; at > 0 && slowness(array, order[at - 1]) > slowness(array, axis); at--)
            order[at] = order[at - 1];
        order[at] = axis;
    }
}

static bool is_pinned(const stencl_context *context, const slab_plan *plan, int index)
{
    const view *array = &plan->work.arrays[index];
    const grid points = reach_grid(&plan->reads, &plan->work.points, index);
    const span bytes = view_span(array, &points);
    return context_is_pinned(context, array->host + bytes.first, (size_t)(bytes.end - bytes.first));
}

static void find_bundles(slab_plan *plan, const stencl_context *context)
{
    const job *work = &plan->work;
    bundle *latest = NULL;
    for (int k = 0; k < work->input_count + work->output_count; k++) {
        const view *array = &work->arrays[k];
        if (!array->host) {
            plan->device_has_halo |= plan->reads.has_halo[k];
            continue;
        }
        if (!latest || !extends(plan, latest, k)) {
            latest = &plan->bundles[plan->bundle_count++];
            *latest = (bundle){.first = k, .direct = !context->device.shares_host_memory};
            sort_axes(array, work->points.ndim, latest->order);
        }
        latest->count++;
        latest->point_bytes += (int64_t)stencl_dtype_size(array->dtype);
        latest->direct = latest->direct && is_pinned(context, plan, k);
    }
}

static bool keeps_true_ends(const slab_plan *plan, int axis)
{
    return plan->device_has_halo && plan->reads.wraps[axis];
}

/* Gives each bundle room for the box, and returns the size of a slot. */
static int64_t share_slot(slab_plan *plan)
{
    const grid *points = &plan->work.points;
    int64_t core = 1;
    int64_t with_halo = 1;
    for (int axis = 0; axis < points->ndim; axis++) {
        core *= plan->box[axis];
        with_halo *= keeps_true_ends(plan, axis)
                         ? grid_extent(points, axis)
                         : reach_extent(&plan->reads, points, axis, plan->box[axis]);
    }
    plan->slot_bytes = 0;
    for (int k = 0; k < plan->bundle_count; k++) {
        bundle *arrays = &plan->bundles[k];
        const int64_t count = plan->reads.has_halo[arrays->first] ? with_halo : core;
        arrays->offset = plan->slot_bytes;
        plan->slot_bytes += round_up(count * arrays->point_bytes, CACHE_LINE) + CACHE_LINE;
    }
    return plan->slot_bytes;
}

/* Where slabs keep an axis's true ends, a host array with a halo needs all of it in each. */
static bool can_cut(const slab_plan *plan, int axis)
{
    for (int k = 0; k < plan->bundle_count; k++)
        if (keeps_true_ends(plan, axis) && plan->reads.has_halo[plan->bundles[k].first])
            return false;
    return true;
}

/* Thins the box on one axis until a slot is within `budget`, but not below `thinnest`. */
static void cut_axis(slab_plan *plan, int axis, int64_t thinnest, int64_t budget)
{
    int64_t fits = thinnest;
    int64_t too_thick = plan->box[axis];
    if (fits >= too_thick || !can_cut(plan, axis) || share_slot(plan) <= budget)
        return;
    while (too_thick - fits > 1) {
        plan->box[axis] = fits + (too_thick - fits) / 2;
        *(share_slot(plan) <= budget ? &fits : &too_thick) = plan->box[axis];
    }
    const int64_t length = plan->work.points.shape[axis];
    plan->box[axis] = divide_up(length, divide_up(length, fits));
}

/* Cuts the slowest axes first. Each keeps `radii` times its radius, and `run_points` in a row. */
static void cut_box(slab_plan *plan, int64_t radii, int64_t run_points, int64_t budget)
{
    int64_t inner_points = grid_count(&plan->work.points);
    for (int rank = plan->work.points.ndim - 1; rank >= 0; rank--) {
        const int axis = plan->bundles[0].order[rank];
        inner_points /= plan->work.points.shape[axis];
        const int64_t for_runs = divide_up(run_points, inner_points);
        cut_axis(plan, axis, max64(radii * plan->reads.radius[axis], for_runs), budget);
    }
}

static int64_t wanted_slot_bytes(slab_plan *plan, const stencl_context *context)
{
    if (context->device.shares_host_memory)
        return SMALL_SLOT_BYTES;
    int64_t most = PINNED_SLOT_BYTES;
    for (int k = 0; k < plan->bundle_count; k++)
        if (!plan->bundles[k].direct)
            most = PACKED_SLOT_BYTES;
    const int64_t even_share = share_slot(plan) / (WANTED_SLAB_COUNT - 1);
    return min64(max64(even_share, SMALL_SLOT_BYTES), most);
}

static int64_t largest_slot_bytes(const stencl_context *context, const stencil *st)
{
    const stencl_device_info *info = &context->device.info;
    uint64_t taken = context->device_bytes + stencil_scratch_limit(context, st);
    for (int slot = 0; slot < MAX_SLOTS; slot++)
        taken -= context->scratch[SCRATCH_SLABS + slot].size;
    /* Half of what is left, since the kernels and other programs need some too. */
    uint64_t room = info->memory > taken ? (info->memory - taken) / 2 : info->memory / 8;
    if (room > info->largest_buffer)
        room = info->largest_buffer;
    return min64((int64_t)(room / MAX_SLOTS), MAX_SLOT_BYTES);
}

static stencl_status check_runs(void *data, const transfer *box)
{
    bool *direct = data;
    *direct = *direct && (box->axis_count == 0 || box->run_bytes >= DIRECT_RUN_BYTES);
    return STENCL_OK;
}

void slab_plan_make(slab_plan *plan, const stencl_context *context, const stencil *st,
                    const reach *reads, const job *work)
{
    *plan = (slab_plan){.work = *work, .reads = *reads};
    reach_trim(reads, &plan->work.points);
    find_bundles(plan, context);

    memcpy(plan->box, work->points.shape, sizeof plan->box);
    const int64_t largest = largest_slot_bytes(context, st);
    cut_box(plan, THICK_RADII, LONG_RUN_POINTS, min64(wanted_slot_bytes(plan, context), largest));
    cut_box(plan, 2, 1, largest);
    cut_box(plan, 0, 1, largest);
    share_slot(plan);

    slab sample = {.points.ndim = work->points.ndim};
    memcpy(sample.points.shape, plan->box, sizeof plan->box);
    int64_t slab_count = 1;
    for (int axis = 0; axis < work->points.ndim; axis++)
        slab_count *= divide_up(work->points.shape[axis], plan->box[axis]);
    plan->slot_count = plan->slot_bytes > largest ? 1 : (int)min64(slab_count, MAX_SLOTS);
    for (int k = 0; k < plan->bundle_count; k++) {
        bundle *arrays = &plan->bundles[k];
        slab_for_each_transfer(plan, &sample, arrays, check_runs, &arrays->direct);
    }
}

slab_layout slab_lay_out(const slab_plan *plan, const slab *part, const bundle *arrays)
{
    slab_layout layout = {.points = reach_grid(&plan->reads, &part->points, arrays->first)};
    int64_t size = arrays->point_bytes;
    int64_t halo_bytes = 0;
    for (int rank = 0; rank < layout.points.ndim; rank++) {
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
    const view *array = &plan->work.arrays[arrays->first];
    const slab_layout layout = slab_lay_out(plan, part, arrays);
    int64_t done[STENCL_MAX_DIMS] = {0}; /* an odometer over the slab, halo included */
    for (bool more = true; more;) {
        transfer box = {.first = {first_element(array), layout.bytes.first},
                        .run_bytes = arrays->point_bytes};
        more = false;
        for (int rank = 0; rank < whole->ndim; rank++) {
            const int axis = arrays->order[rank];
            const int64_t length = grid_extent(whole, axis);
            const int64_t wanted = part->start[axis] - layout.points.before[axis] + done[axis];
            const int64_t index = wrapped(whole->before[axis] + wanted, length);
            const int64_t left = grid_extent(&layout.points, axis) - done[axis];
            const int64_t count = min64(left, length - index);
            box.first.host += (index - whole->before[axis]) * array->strides[axis];
            box.first.slab += done[axis] * layout.strides[axis];
            transfer_repeat(&box,
                            (transfer_axis){count, array->strides[axis], layout.strides[axis]});
            if (!more) {
                more = count < left;
                done[axis] = more ? done[axis] + count : 0;
            }
        }
        TRY(visit(data, &box));
    }
    return STENCL_OK;
}
