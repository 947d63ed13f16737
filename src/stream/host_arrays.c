/* Host arrays are lent to the device if it can use them where they lie, and go in slabs if not. */
#include "stream/host_arrays.h"

#include "base/error.h"
#include "base/integers.h"
#include "stencil/boxes.h"
#include "stream/loan.h"
#include "stream/pages.h"
#include "stream/slabs.h"

/* A box under this share of the largest buffer is too wide for its gaps. It had better be packed.
 */
enum { SMALLEST_LENT_SHARE = 32 };

/* Work that was queued before a failure may still be using the caller's memory. */
static stencl_status drain_if_failed(stencl_context *context, stencl_status status)
{
    if (status != STENCL_OK) {
        error_mute();
        context_wait(context);
        error_unmute();
    }
    return status;
}

typedef struct lender {
    stencl_context *context;
    stencil *st;
    job work;
    footprint reads;
} lender;

static stencl_status run_loan(const lender *l, loan *lent)
{
    TRY(drain_if_failed(l->context, loan_queue(l->context, l->st, lent)));
    return context_wait(l->context);
}

static stencl_status run_in_slabs(const lender *l, const job *part)
{
    return drain_if_failed(l->context, slabs_run(l->context, l->st, &l->reads, part));
}

/* A box at the end of an axis that wraps spans all of it, and so goes in slabs. */
static stencl_status run_box(void *data, const job *part, const int64_t *start)
{
    (void)start;
    const lender *l = data;
    loan lent;
    return loan_plan(&lent, l->context, &l->reads, part) ? run_loan(l, &lent)
                                                         : run_in_slabs(l, part);
}

/* The most bytes that a box and its halo span in any host array. */
static int64_t widest_span(void *data, const int64_t *box)
{
    const lender *l = data;
    int64_t widest = 0;
    for (int k = 0; k < job_array_count(&l->work); k++) {
        grid points = {.ndim = l->work.points.ndim};
        for (int axis = 0; axis < points.ndim; axis++)
            points.shape[axis] = l->reads.has_halo[k]
                                     ? footprint_extent(&l->reads, &l->work.points, axis, box[axis])
                                     : box[axis];
        const span bytes = view_span(&l->work.arrays[k], &points);
        widest = max64(widest, l->work.arrays[k].host ? bytes.end - bytes.first : 0);
    }
    return widest;
}

/* Cuts a job whose arrays are too large to lend whole. False if that would not help. */
static bool cut_loans(lender *l, int64_t *box)
{
    const device *target = &l->context->device;
    const view *widest = l->work.arrays;
    for (int k = 0; k < job_array_count(&l->work); k++) {
        const view *array = &l->work.arrays[k];
        if (array->host && !view_is_aligned(array, &l->work.points))
            return false;
        widest = array->host ? array : widest;
    }
    int order[STENCL_MAX_DIMS];
    view_sort_axes(widest, &l->work.points, order);
    grid cut = l->work.points;
    const int64_t largest = (int64_t)(target->info.largest_buffer & INT64_MAX) -
                            (target->borrows_pages ? PAGE_BYTES + CACHE_LINE : 0);
    box_cut(
        &(box_cutter){&l->work.points, order, l->reads.radius, widest_span, l, .box = cut.shape}, 0,
        1, largest);
    memcpy(box, cut.shape, sizeof cut.shape);
    return widest_span(l, box) <= largest &&
           grid_count(&cut) * (int64_t)stencl_dtype_size(widest->dtype) >=
               largest / SMALLEST_LENT_SHARE;
}

static stencl_status lend_or_send(const lender *l, const job *work)
{
    loan lent;
    if (loan_plan(&lent, l->context, &l->reads, work))
        return run_loan(l, &lent);
    if (l->context->device.shares_host_memory) {
        lender split = {l->context, l->st, *work, l->reads};
        job_split_planes(&split.work);
        split.reads = footprint_of(l->st, &split.work);
        int64_t box[STENCL_MAX_DIMS];
        if (cut_loans(&split, box))
            return for_each_box(&split.work, box, run_box, &split);
    }
    return run_in_slabs(l, work);
}

static stencl_status run_slices(const lender *l, int axis, int64_t first, int64_t end,
                                stencl_status (*run)(const lender *, const job *))
{
    job part = l->work;
    job_narrow(&part, axis, first, end - first);
    return first < end ? run(l, &part) : STENCL_OK;
}

stencl_status run_with_host_arrays(stencl_context *context, stencil *st, const job *work)
{
    const lender l = {context, st, *work, footprint_of(st, work)};
    if (!context->device.borrows_pages)
        return lend_or_send(&l, work);
    paged_part inner;
    if (!find_paged_part(work, &inner))
        return run_in_slabs(&l, work);
    TRY(run_slices(&l, inner.axis, inner.first, inner.end, lend_or_send));
    TRY(run_slices(&l, inner.axis, 0, inner.first, run_in_slabs));
    return run_slices(&l, inner.axis, inner.end, work->points.shape[inner.axis], run_in_slabs);
}
