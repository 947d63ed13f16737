/* Union-find over the runs of free cells in each row, which are far fewer than the cells. */
#include "solve/labels.h"

#include "base/error.h"
#include "base/integers.h"

#include <stdlib.h>

/* The runs that something holds are all in the set of this one, which has no cells. */
enum { GROUND = 0 };

enum { WORD_CELLS = 64 };

typedef struct free_run {
    int first, end;
    int64_t parent; /* never a later run */
} free_run;

typedef struct forest {
    const layout *cells;
    free_run *runs;
    int64_t count, capacity;
    int64_t row_start;   /* of the row in hand */
    int64_t *row_starts; /* and the end of the last row */
} forest;

static int64_t root_of(free_run *runs, int64_t run)
{
    while (runs[run].parent != run)
        run = runs[run].parent = runs[runs[run].parent].parent;
    return run;
}

static void unite(free_run *runs, int64_t a, int64_t b)
{
    a = root_of(runs, a);
    b = root_of(runs, b);
    runs[max64(a, b)].parent = min64(a, b);
}

static stencl_status add_run(forest *all, int first, int end, bool is_held)
{
    if (all->count == all->capacity) {
        const int64_t capacity = 2 * all->capacity + 1024;
        free_run *grown = realloc(all->runs, (size_t)capacity * sizeof *grown);
        if (!grown)
            return FAIL_MEMORY("the regions of a domain");
        all->runs = grown;
        all->capacity = capacity;
    }
    all->runs[all->count] = (free_run){first, end, is_held ? GROUND : all->count};
    all->count++;
    return STENCL_OK;
}

/* A bit for each of `count` cells, set if its kind is among `wanted`. Rows are padded to whole
 * words. */
static uint64_t bits_of(const uint8_t *kinds, int count, unsigned wanted)
{
    const uint64_t each_byte = UINT64_MAX / UINT8_MAX;
    uint64_t bits = 0;
    for (int first = 0; first < count; first += 8) {
        const uint8_t *at = kinds + first;
        const uint64_t word = at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 |
                              (uint64_t)at[3] << 24 | (uint64_t)at[4] << 32 |
                              (uint64_t)at[5] << 40 | (uint64_t)at[6] << 48 | (uint64_t)at[7] << 56;
        const uint64_t ones = ((word & wanted * each_byte) + 0x7f * each_byte) >> 7 & each_byte;
        /* The product gathers each byte's lowest bit in the highest byte. */
        bits |= ones * 0x0102040810204080 >> 56 << first;
    }
    return count < WORD_CELLS ? bits & ~(UINT64_MAX << count) : bits;
}

/* A run that goes on from the word before is joined to it. */
static stencl_status add_word(forest *all, int x, uint64_t is_free, uint64_t is_held)
{
    while (is_free) {
        const uint64_t carried = is_free + (is_free & -is_free);
        const int first = x + __builtin_ctzll(is_free);
        const int end = x + (carried ? __builtin_ctzll(carried) : WORD_CELLS);
        const bool is_grounded = (is_free & ~carried & is_held) != 0;
        free_run *last = &all->runs[all->count - 1];
        if (first == x && x > 0 && last->end == x && all->count > all->row_start)
            *last = (free_run){last->first, end, is_grounded ? GROUND : last->parent};
        else
            TRY(add_run(all, first, end, is_grounded));
        is_free &= carried;
    }
    return STENCL_OK;
}

static stencl_status add_row(forest *all, const uint8_t *kinds)
{
    const int size = all->cells->size[AXIS_X];
    const int64_t first = all->row_start = all->count;
    if (!kinds)
        TRY(add_run(all, 0, size, false));
    for (int x = 0; kinds && x < size; x += WORD_CELLS) {
        const int count = (int)min64(WORD_CELLS, size - x);
        TRY(add_word(all, x, bits_of(kinds + x, count, CELL_FREE),
                     bits_of(kinds + x, count, CELL_GROUNDED | CELL_ABSORBS)));
    }
    if (all->cells->border[AXIS_X] == BORDER_WRAP && all->count > first &&
        all->runs[first].first == 0 && all->runs[all->count - 1].end == size)
        unite(all->runs, first, all->count - 1);
    return STENCL_OK;
}

static void unite_rows(const forest *all, int64_t one_row, int64_t other_row)
{
    free_run *runs = all->runs;
    int64_t a = all->row_starts[one_row];
    int64_t b = all->row_starts[other_row];
    const int64_t a_end = all->row_starts[one_row + 1];
    const int64_t b_end = all->row_starts[other_row + 1];
    while (a < a_end && b < b_end) {
        /* One branch, since none of the three can be foretold. */
        if ((runs[a].parent != runs[b].parent) & (runs[a].first < runs[b].end) &
            (runs[b].first < runs[a].end))
            unite(runs, a, b);
        const bool ends_first = runs[a].end < runs[b].end;
        a += ends_first;
        b += !ends_first;
    }
}

static stencl_status grow_forest(forest *all, const uint8_t *kinds)
{
    const layout *cells = all->cells;
    TRY(add_run(all, 0, 0, true));
    all->row_starts[0] = all->count;
    for (int64_t row = 0; row < layout_rows(cells); row++) {
        TRY(add_row(all, kinds ? kinds + row * cells->pitch : NULL));
        all->row_starts[row + 1] = all->count;
        int64_t step = 1;
        for (int axis = AXIS_Y; axis >= AXIS_Z; step *= cells->size[axis--]) {
            const int64_t position = row / step % cells->size[axis];
            if (position > 0)
                unite_rows(all, row, row - step);
            if (position == cells->size[axis] - 1 && cells->border[axis] == BORDER_WRAP)
                unite_rows(all, row, row - position * step);
        }
    }
    return STENCL_OK;
}

/* Replaces each run's parent by the number of its region, from 1, or by GROUND. */
static int64_t number_regions(forest *all, int64_t *floating_runs)
{
    int64_t count = 0;
    for (int64_t index = 1; index < all->count; index++) {
        free_run *run = &all->runs[index];
        run->parent = run->parent == index ? ++count : all->runs[run->parent].parent;
        *floating_runs += run->parent != GROUND;
    }
    return count;
}

static stencl_status sort_runs(forest *all, region_list *found)
{
    int64_t floating_runs = 0;
    found->count = number_regions(all, &floating_runs);
    found->ends = calloc((size_t)found->count + 1, sizeof *found->ends);
    found->runs = malloc((size_t)(floating_runs + 1) * sizeof *found->runs);
    if (!found->ends || !found->runs)
        return FAIL_MEMORY("the regions of a domain");
    for (int64_t index = 1; index < all->count; index++)
        found->ends[all->runs[index].parent] += all->runs[index].parent != GROUND;
    for (int64_t region = 0; region < found->count; region++)
        found->ends[region + 1] += found->ends[region];
    /* Each region's end is now where it starts, and moves on as its runs come. */
    for (int64_t row = 0; row < layout_rows(all->cells); row++) {
        const int64_t start = row * all->cells->pitch;
        for (int64_t index = all->row_starts[row]; index < all->row_starts[row + 1]; index++) {
            const free_run *run = &all->runs[index];
            if (run->parent != GROUND)
                found->runs[found->ends[run->parent - 1]++] =
                    (cell_run){start + run->first, start + run->end};
        }
    }
    return STENCL_OK;
}

stencl_status labels_find(const layout *cells, const uint8_t *kinds, region_list *found)
{
    forest all = {cells, .row_starts = calloc((size_t)layout_rows(cells) + 1, sizeof(int64_t))};
    stencl_status status =
        all.row_starts ? grow_forest(&all, kinds) : FAIL_MEMORY("the regions of a domain");
    if (status == STENCL_OK)
        status = sort_runs(&all, found);
    free(all.runs);
    free(all.row_starts);
    return status;
}

void labels_free(region_list *list)
{
    free(list->ends);
    free(list->runs);
}
