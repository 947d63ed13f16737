#include "solve/regions.h"

#include "base/error.h"
#include "base/integers.h"
#include "solve/labels.h"

#include <stdlib.h>

/* A bundle is full once it has either. */
enum { BUNDLE_CELLS = 4096, BUNDLE_RUNS = 32 };

/* With no arrays, it only counts. */
typedef struct bundler {
    cell_run *runs;
    run_bundle *bundles;
    int64_t run_count, bundle_count;
} bundler;

static void add_run(bundler *b, cell_run run)
{
    if (b->runs)
        b->runs[b->run_count] = run;
    b->run_count++;
}

static void close_bundle(bundler *b, int64_t first_run, run_bundle like)
{
    like.first_run = (u32)first_run;
    like.end_run = (u32)b->run_count;
    like.sum = (u32)b->bundle_count;
    if (b->bundles)
        b->bundles[b->bundle_count] = like;
    b->bundle_count++;
}

static void bundle_region(bundler *b, const cell_run *runs, const cell_run *end, run_bundle like)
{
    int64_t first_run = b->run_count;
    int64_t cells = 0;
    for (const cell_run *run = runs; run < end; run++) {
        for (int64_t first = run->first; first < run->end; first += BUNDLE_CELLS) {
            const cell_run piece = {first, min64(first + BUNDLE_CELLS, run->end)};
            add_run(b, piece);
            cells += piece.end - piece.first;
            if (cells < BUNDLE_CELLS && b->run_count - first_run < BUNDLE_RUNS)
                continue;
            close_bundle(b, first_run, like);
            first_run = b->run_count;
            cells = 0;
        }
    }
    if (cells > 0)
        close_bundle(b, first_run, like);
}

static void bundle_cells(bundler *b, const region_list *list, regions *found)
{
    const cell_run *runs = list->runs;
    found->largest_cells = 0;
    for (int64_t region = 0; region < list->count; region++) {
        const cell_run *end = list->runs + list->ends[region];
        run_bundle like = {.region_sum = (u32)(found->bundle_count + region)};
        for (const cell_run *run = runs; run < end; run++)
            like.region_cells += run->end - run->first;
        if (like.region_cells > found->largest_cells) {
            found->largest = region;
            found->largest_cells = like.region_cells;
        }
        bundle_region(b, runs, end, like);
        runs = end;
    }
    found->bundle_count = b->bundle_count;
}

static void bundle_sums(bundler *b)
{
    const int64_t count = b->bundle_count;
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && b->bundles[end].region_sum == b->bundles[first].region_sum)
            end++;
        add_run(b, (cell_run){first, end});
        close_bundle(b, b->run_count - 1, b->bundles[first]);
    }
}

static stencl_status upload(regions *found, workspace *w, const region_list *list)
{
    bundler counter = {0};
    bundle_cells(&counter, list, found);
    if (counter.run_count + list->count > INT32_MAX)
        return FAIL(STENCL_ERROR_UNSUPPORTED, "the floating regions have over %d runs of cells",
                    INT32_MAX);
    const size_t run_bytes = (size_t)(counter.run_count + list->count) * sizeof(cell_run);
    const int64_t bundle_count = counter.bundle_count + list->count;
    const size_t bundle_bytes = (size_t)bundle_count * sizeof(run_bundle);
    bundler b = {.runs = malloc(run_bytes), .bundles = malloc(bundle_bytes)};
    stencl_status status = b.runs && b.bundles ? STENCL_OK : FAIL_MEMORY("the regions of a domain");
    if (b.runs && b.bundles) {
        bundle_cells(&b, list, found);
        bundle_sums(&b);
        status = store_upload(&w->store, &found->runs, b.runs, run_bytes);
    }
    if (status == STENCL_OK)
        status = store_upload(&w->store, &found->bundles, b.bundles, bundle_bytes);
    free(b.runs);
    free(b.bundles);
    TRY(status);
    return store_reserve(&w->store, &found->sums, w->posed.wide_dtype, bundle_count);
}

stencl_status regions_find(regions *found, workspace *w, const uint8_t *kinds)
{
    region_list list = {0};
    stencl_status status = labels_find(&w->cells, kinds, &list);
    if (status == STENCL_OK && list.count > 0)
        status = upload(found, w, &list);
    found->count = status == STENCL_OK ? list.count : 0;
    labels_free(&list);
    return status;
}

static stencl_status go_through(const regions *all, workspace *w, solver_kernel kernel,
                                const vector *v, double scale)
{
    const int64_t first = v == &all->sums ? all->bundle_count : 0;
    const int64_t count = v == &all->sums ? all->count : all->bundle_count;
    return pass_run(w, &(pass){.kernel = kernel,
                               .arithmetic = w->posed.wide_dtype,
                               .slots = {[REGION_VECTOR] = v,
                                         [REGION_RUNS] = &all->runs,
                                         [REGION_BUNDLES] = &all->bundles,
                                         [REGION_SUMS] = &all->sums},
                               .numbers = {[REGION_SCALE] = scale},
                               .first = first,
                               .end = first + count,
                               .groups = count});
}

stencl_status regions_remove_means(regions *all, workspace *w, const vector *v, double scale,
                                   double *removed)
{
    if (all->count == 0)
        return STENCL_OK;
    TRY(go_through(all, w, KERNEL_SUM_BUNDLES, v, scale));
    TRY(go_through(all, w, KERNEL_SUM_BUNDLES, &all->sums, 1));
    TRY(go_through(all, w, KERNEL_SUBTRACT_MEANS, v, scale));
    if (removed) {
        double sum;
        TRY(vector_read(&all->sums, all->bundle_count + all->largest, 1, &sum));
        *removed += sum / (double)all->largest_cells / scale;
    }
    return STENCL_OK;
}
