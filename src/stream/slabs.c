/* Each slab is packed, uploaded, filtered, downloaded and unpacked, while its neighbours are at
 * other stages. Pinned arrays need no packing, and a device that shares memory needs no copies. */
#include "stream/slabs.h"

#include "base/error.h"
#include "stencil/run.h"
#include "stream/loan.h"
#include "stream/slab_plan.h"

enum { FENCE_UPLOADED = FIRST_SLAB_FENCE, FENCE_FILTERED, FENCE_SLOT_DONE };
_Static_assert(FENCE_SLOT_DONE + MAX_RING_SLOTS <= FIRST_STREAM_FENCE, "each slot has a fence");

typedef struct conveyor {
    stencl_context *context;
    stencil *st;
    slab_plan plan;
    const memory *slots[MAX_RING_SLOTS]; /* on the device; NULL if it borrows the staging memory */
    char *staging[MAX_RING_SLOTS];       /* the same on the host */
    workers *pool;
    lane lanes[2];            /* for each copy_direction */
    copy_direction direction; /* of the transfers being visited */
    int slot;                 /* of those too */
} conveyor;

static stencl_status queue_copy(const conveyor *line, int64_t offset, char *host, int64_t size)
{
    return line->context->device.backend->copy(line->context->session, line->lanes[line->direction],
                                               line->direction, line->slots[line->slot],
                                               (size_t)offset, host, (size_t)size);
}

static stencl_status copy_directly(void *data, const transfer *box)
{
    const int64_t run_count = transfer_run_count(box);
    for (int64_t run = 0; run < run_count; run++) {
        const transfer_place place = transfer_locate(box, run);
        TRY(queue_copy(data, place.slab, place.host, box->run_bytes));
    }
    return STENCL_OK;
}

static stencl_status copy_on_host(void *data, const transfer *box)
{
    const conveyor *line = data;
    transfer_copy(box, line->direction, line->staging[line->slot], line->pool);
    return STENCL_OK;
}

static bool travels(const conveyor *line, const bundle *arrays)
{
    return (arrays->array < line->plan.work.input_count) == (line->direction == COPY_TO_DEVICE);
}

/* Packs a slab's inputs, or unpacks its outputs. */
static stencl_status stage_slab(conveyor *line, const slab *part, copy_direction direction)
{
    line->direction = direction;
    line->slot = part->slot;
    for (int k = 0; k < line->plan.bundle_count; k++) {
        const bundle *arrays = &line->plan.bundles[k];
        if (travels(line, arrays) && !arrays->direct)
            TRY(slab_for_each_transfer(&line->plan, part, arrays, copy_on_host, line));
    }
    return STENCL_OK;
}

/* Queues the upload of a slab's inputs, or the download of its outputs. */
static stencl_status send(conveyor *line, const slab *part, copy_direction direction)
{
    line->direction = direction;
    line->slot = part->slot;
    for (int k = 0; k < line->plan.bundle_count; k++) {
        const bundle *arrays = &line->plan.bundles[k];
        if (!travels(line, arrays))
            continue;
        if (arrays->direct) {
            TRY(slab_for_each_transfer(&line->plan, part, arrays, copy_directly, line));
        } else {
            const span bytes = slab_lay_out(&line->plan, part, arrays).bytes;
            TRY(queue_copy(line, bytes.first, line->staging[part->slot] + bytes.first,
                           bytes.end - bytes.first));
        }
    }
    return STENCL_OK;
}

static stencl_status hand_over(const stencl_context *context, lane from, lane to, int fence)
{
    if (from == to)
        return STENCL_OK;
    TRY(context->device.backend->signal(context->session, from, fence));
    return context->device.backend->await(context->session, to, fence);
}

/* Points the job's host arrays at their places in the slab. */
static void move_into_slab(const conveyor *line, const slab *part, job *work)
{
    work->points = part->points;
    for (int k = 0; k < line->plan.bundle_count; k++) {
        const bundle *arrays = &line->plan.bundles[k];
        const slab_layout layout = slab_lay_out(&line->plan, part, arrays);
        view *array = &work->arrays[arrays->array];
        if (arrays->component == 1)
            array->component_stride = layout.first_point - array->offset;
        if (arrays->component > 0)
            continue;
        array->block = line->slots[part->slot];
        array->host = array->block ? NULL : line->staging[part->slot];
        array->offset = layout.first_point;
        memcpy(array->strides, layout.strides, sizeof array->strides);
    }
}

static stencl_status filter_slab(conveyor *line, const slab *part, const job *work)
{
    stencl_context *context = line->context;
    if (!line->slots[part->slot]) {
        loan lent;
        loan_plan(&lent, context, &line->plan.reads, work); /* too large a block fails by name */
        return loan_queue(context, line->st, &lent);
    }
    TRY(send(line, part, COPY_TO_DEVICE));
    TRY(hand_over(context, line->lanes[COPY_TO_DEVICE], LANE_COMPUTE, FENCE_UPLOADED));
    TRY(stencil_run(context, line->st, work));
    TRY(hand_over(context, LANE_COMPUTE, line->lanes[COPY_TO_HOST], FENCE_FILTERED));
    return send(line, part, COPY_TO_HOST);
}

static stencl_status end_slab(void *data, const slab *part, bool is_alone)
{
    conveyor *line = data;
    TRY(is_alone ? context_wait(line->context)
                 : context_await(line->context, FENCE_SLOT_DONE + part->slot));
    return stage_slab(line, part, COPY_TO_HOST);
}

static stencl_status begin_slab(void *data, const slab *part, const job *narrowed)
{
    conveyor *line = data;
    job work = *narrowed;
    move_into_slab(line, part, &work);
    TRY(stage_slab(line, part, COPY_TO_DEVICE));
    TRY(filter_slab(line, part, &work));
    if (line->plan.slot_count == 1)
        return STENCL_OK;
    return line->context->device.backend->signal(line->context->session, line->lanes[COPY_TO_HOST],
                                                 FENCE_SLOT_DONE + part->slot);
}

static stencl_status take_memory(conveyor *line)
{
    stencl_context *context = line->context;
    const size_t size = (size_t)loan_room(&context->device, line->plan.slot_bytes);
    const int count = line->plan.slot_count;
    for (int slot = 0; slot < count && !context->device.shares_host_memory; slot++)
        TRY(context_scratch(context, (scratch_slot)(SCRATCH_SLABS + slot), size,
                            &line->slots[slot]));
    for (int k = 0; k < line->plan.bundle_count; k++) {
        if (line->plan.bundles[k].direct)
            continue;
        const memory *staging;
        TRY(context_scratch(context, SCRATCH_STAGING, (size_t)count * size, &staging));
        for (int slot = 0; slot < count; slot++)
            line->staging[slot] = (char *)staging->host + (size_t)slot * size;
        return context_workers(context, &line->pool);
    }
    return STENCL_OK;
}

stencl_status slabs_run(stencl_context *context, stencil *st, const footprint *reads,
                        const job *work)
{
    conveyor line = {.context = context, .st = st, .lanes = {LANE_COMPUTE, LANE_COMPUTE}};
    slab_plan_make(&line.plan, context, st, reads, work);
    TRY(take_memory(&line));
    if (line.slots[0] && line.plan.slot_count > 1) {
        line.lanes[COPY_TO_DEVICE] = LANE_UPLOAD;
        line.lanes[COPY_TO_HOST] = LANE_DOWNLOAD;
    }
    const ring slots = {line.plan.slot_count, reads,    line.plan.device_has_halo,
                        begin_slab,           end_slab, &line};
    return ring_run(&slots, &line.plan.work, line.plan.box);
}
