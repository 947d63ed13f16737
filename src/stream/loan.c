#include "stream/loan.h"

#include "base/error.h"
#include "base/integers.h"
#include "stencil/run.h"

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

static memory in_pages(memory exact)
{
    const size_t before = start_of(&exact) % PAGE_BYTES;
    exact.host = (char *)exact.host - before;
    exact.size = (size_t)round_up((int64_t)(before + exact.size), CACHE_LINE);
    return exact;
}

int64_t loan_room(const device *target, int64_t bytes)
{
    return target->borrows_pages ? round_up(bytes, PAGE_BYTES) : bytes;
}

bool loan_plan(loan *lent, const stencl_context *context, const footprint *reads, const job *work)
{
    if (!context->device.shares_host_memory)
        return false;
    lent->work = *work;
    lent->count = 0;
    footprint_trim(reads, &lent->work.points);
    for (int k = 0; k < job_array_count(work); k++) {
        const view *array = &work->arrays[k];
        if (!array->host)
            continue;
        const grid points = footprint_grid(reads, &lent->work.points, k);
        if (!view_is_aligned(array, &points))
            return false;
        const span bytes = view_span(array, &points);
        const memory exact = {.kind = k < work->input_count ? MEMORY_BORROWED : MEMORY_WRITTEN,
                              .host = array->host + bytes.first,
                              .size = (size_t)(bytes.end - bytes.first)};
        loan_add(lent, context->device.borrows_pages ? in_pages(exact) : exact);
    }
    for (int k = 0; k < lent->count; k++)
        if (lent->blocks[k].size > context->device.info.largest_buffer)
            return false;
    return true;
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

static stencl_status queue_on_loan(stencl_context *context, stencil *st, loan *lent)
{
    job *work = &lent->work;
    for (int k = 0; k < job_array_count(work); k++)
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

stencl_status loan_queue(stencl_context *context, stencil *st, loan *lent)
{
    stencl_status status = STENCL_OK;
    int borrowed = 0;
    while (status == STENCL_OK && borrowed < lent->count)
        status = context_allocate(context, &lent->blocks[borrowed++]);
    if (status == STENCL_OK)
        status = queue_on_loan(context, st, lent);
    while (borrowed > 0)
        context_free(context, &lent->blocks[--borrowed]);
    return status;
}
