/* A device that shares the host's memory borrows the caller's arrays where they lie. */
#include "stream/host_arrays.h"

#include "base/error.h"
#include "stream/reach.h"

/* The blocks that cover a job's host arrays. OpenCL forbids two that overlap. */
typedef struct loan {
    int count;
    memory blocks[MAX_ARRAYS];
} loan;

static uintptr_t start_of(const memory *block)
{
    return (uintptr_t)block->host;
}

static uintptr_t end_of(const memory *block)
{
    return start_of(block) + block->size;
}

static void loan_add(loan *lent, memory added)
{
    for (int k = lent->count - 1; k >= 0; k--) {
        const memory *other = &lent->blocks[k];
        if (end_of(other) <= start_of(&added) || end_of(&added) <= start_of(other))
            continue;
        const uintptr_t end = end_of(other) > end_of(&added) ? end_of(other) : end_of(&added);
        if (start_of(other) < start_of(&added))
            added.host = other->host;
        added.size = end - start_of(&added);
        if (other->kind == MEMORY_WRITTEN)
            added.kind = MEMORY_WRITTEN;
        lent->blocks[k] = lent->blocks[--lent->count];
    }
    lent->blocks[lent->count++] = added;
}

static void loan_plan(loan *lent, const reach *reads, const job *work)
{
    lent->count = 0;
    for (int k = 0; k < work->input_count + work->output_count; k++) {
        const view *array = &work->arrays[k];
        if (!array->host)
            continue;
        const grid points = reach_grid(reads, &work->points, k);
        const span bytes = view_span(array, &points);
        loan_add(lent, (memory){.kind = k < work->input_count ? MEMORY_BORROWED : MEMORY_WRITTEN,
                                .host = array->host + bytes.first,
                                .size = (size_t)(bytes.end - bytes.first)});
    }
}

static void move_into_loan(view *array, const loan *lent)
{
    const uintptr_t first = (uintptr_t)(array->host + array->offset);
    const memory *block = lent->blocks;
    while (first < start_of(block) || first >= end_of(block))
        block++;
    array->block = block;
    array->host = NULL;
    array->offset = (int64_t)(first - start_of(block));
}

static stencl_status queue_on_loan(stencl_context *context, stencil *st, job *work, loan *lent)
{
    for (int k = 0; k < lent->count; k++)
        TRY(context_allocate(context, &lent->blocks[k]));
    for (int k = 0; k < work->input_count + work->output_count; k++)
        if (work->arrays[k].host)
            move_into_loan(&work->arrays[k], lent);
    TRY(stencil_run(context, st, work));
    for (int k = 0; k < lent->count; k++) {
        const memory *block = &lent->blocks[k];
        if (block->kind == MEMORY_WRITTEN)
            TRY(context->device.backend->copy(context->session, LANE_COMPUTE, COPY_TO_HOST, block,
                                              0, block->host, block->size));
    }
    return STENCL_OK;
}

stencl_status run_with_host_arrays(stencl_context *context, stencil *st, const job *work)
{
    if (!context->device.shares_host_memory)
        return FAIL(STENCL_ERROR_UNSUPPORTED, "this device cannot reach host arrays");
    const reach reads = reach_of(st, work);
    job trimmed = *work;
    reach_trim(&reads, &trimmed.points);
    loan lent;
    loan_plan(&lent, &reads, &trimmed);

    const stencl_status queued = queue_on_loan(context, st, &trimmed, &lent);
    const stencl_status waited = context_wait(context);
    for (int k = 0; k < lent.count; k++)
        if (lent.blocks[k].handle)
            context_free(context, &lent.blocks[k]);
    return queued != STENCL_OK ? queued : waited;
}
