/* Runs the loops of a stage's inputs for one bundle, and leaves their sums in scratch memory. */
#pragma once

#include "cpu/inputs.cl"
#include "cpu/sweeps.cl"

/* An input's numbers along an axis, around the start of a bundle. */
INLINE strand strand_of(const kernel_job *job, const tile *t, const bundle *b, int input, int axis)
{
    (void)job;
    const i64 plane = (i64)RING(t, input)->plane_rows * LAYOUT(t)->pitch;
    SCRATCH const real *ring = scratch_row(t, RING(t, input)->first_row) - LAYOUT(t)->lead;
    const strand found = {input_row(t, input, b->z, b->y) + b->first,
                          axis == AXIS_Z   ? plane
                          : axis == AXIS_Y ? LAYOUT(t)->pitch
                                           : FORM.channels,
                          ring, ring + RING(t, input)->planes * plane};
    return found;
}

INLINE void add_to_long_sums(const tile *t, SCRATCH real *run, int row, int count, bool is_first)
{
    SCRATCH real *totals = scratch_row(t, LAYOUT(t)->first_long_sum + 2 * row) - LAYOUT(t)->lead;
    sweep_long_sums(run, totals, totals + LAYOUT(t)->pitch, count, is_first);
}

SHARED_BY_INPUTS void sum_pairs(const kernel_job *job, const tile *t, const bundle *b, int input,
                                int kind)
{
    const int radius = loop_word(job, input, LOOP_RADIUS);
    const int rows = IS_LONG(input) ? BUNDLE(b->stage).rows : 0;
    const bool prefetches = IS_GATHERED(input) && (INPUT(input).sums & ((1 << kind) - 1)) == 0;
    pair_sweep s;
    KEEP_SMALL
    for (int row = 0; row < BUNDLE(b->stage).rows; row++) {
        const int z = b->z + row_offset(job, b->stage, AXIS_Z, row);
        const int y = b->y + row_offset(job, b->stage, AXIS_Y, row);
        s.to[row] = sum_row(job, t, input, kind, row, z, y) + b->first;
        s.upcoming[row] = prefetches ? upcoming_input(job, t, input, z, y, 1) : (size_t)s.to[row];
    }
    s.upcoming_size = prefetches ? type_size(PORT(INPUT(input).port).type) : 0;
    s.count = b->end - b->first;
    s.from = strand_of(job, t, b, input, INPUT(input).loop_axis);
    s.weights = loop_weights(job, input, kind);
    s.outer = radius;
    s.adds_centre = !IS_LONG(input);
    do {
        s.inner = run_end(job, input, s.outer);
        sweep_pairs(kind, INPUT(input).loop_axis == AXIS_X, &s);
        for (int row = 0; row < rows; row++)
            add_to_long_sums(t, s.to[row], row, s.count, s.outer == radius);
        s.outer = s.inner;
    } while (IS_LONG(input) && s.outer > 0);

    for (int row = 0; kind == SUM_EVEN && row < rows; row++) {
        SCRATCH const real *centres = along_strand(&s.from, row);
        SCRATCH real *sums = s.to[row];
        VECTORISE
        for (int i = 0; i < s.count; i++)
            sums[i] = FUSED_MULTIPLY_ADD(s.weights[0], centres[i], sums[i]);
    }
}

/* Gathers a stretch's pixels for the row, and makes the sweep read them in place of a ring. */
INLINE void gather_stretch(const kernel_job *job, const tile *t, const bundle *b, int input,
                           tap_sweep *s)
{
    const int x = s->first->offset[AXIS_X];
    SCRATCH real *row = input_row(t, input, b->z, b->y);
    gather_tile_rows(job, t, input, row, b->z + s->first->offset[AXIS_Z],
                     b->y + s->first->offset[AXIS_Y], 1, x, x + s->first->count - 1);
    SCRATCH const real *origin = row - (i64)x * FORM.channels;
    const strand alone = {origin, 0, origin, origin + 1};
    s->planes = alone;
    s->row_step = 0;
}

INLINE void sum_taps(const kernel_job *job, const tile *t, const bundle *b, int input)
{
    GLOBAL const stretch *first =
        (GLOBAL const stretch *)(job->table + loop_word(job, input, LOOP_SEGMENTS));
    GLOBAL const stretch *last = first + loop_word(job, input, LOOP_SEGMENT_COUNT);
    tap_sweep s;
    /* A row that the bundle lacks, or that is done, has a spare one in its place. */
    SCRATCH real *spare = scratch_row(t, LAYOUT(t)->first_spare + SPARE_RUNS - 1) - LAYOUT(t)->lead;
    SCRATCH real *sums[TAP_ROWS];
    FOR_EACH (row, 0, TAP_ROWS) {
        const int z = b->z + row_offset(job, b->stage, AXIS_Z, row);
        const int y = b->y + row_offset(job, b->stage, AXIS_Y, row);
        sums[row] = row < BUNDLE(b->stage).rows
                        ? sum_row(job, t, input, SUM_EVEN, row, z, y) + b->first
                        : spare;
    }
    s.count = b->end - b->first;
    s.goes_on = 0;
    s.planes = strand_of(job, t, b, input, AXIS_Z);
    s.row_step = LAYOUT(t)->pitch;
    s.pixel_step = FORM.channels;
    s.weights = loop_weights(job, input, SUM_EVEN);
    s.first = s.end = first;
    int has_runs = 0;
    do {
        int rows = first == last ? BOTH_ROWS : 0; /* with no taps, the sums are 0 */
        int ends_runs = 0;
        GLOBAL const real *next_weights = s.weights;
        for (; s.end < last && ends_runs == 0 && !(ROWS.gathers_taps && rows != 0); s.end++) {
            rows |= s.end->rows;
            ends_runs = s.end->ends_runs;
            next_weights += (i64)s.end->count * (s.end->rows == BOTH_ROWS ? 2 : 1);
        }
        FOR_EACH (row, 0, TAP_ROWS)
            s.to[row] = rows >> row & 1 ? sums[row] : spare;
        if (ROWS.gathers_taps && first < last)
            gather_stretch(job, t, b, input, &s);
        sweep_taps(&s);
        FOR_EACH (row, 0, TAP_ROWS)
            if (IS_LONG(input) && (ends_runs >> row & 1))
                add_to_long_sums(t, sums[row], row, s.count, (has_runs >> row & 1) == 0);
        has_runs |= ends_runs;
        s.goes_on = (s.goes_on | rows) & ~ends_runs;
        s.weights = next_weights;
        s.first = s.end;
    } while (s.first < last);
}

INLINE void run_loop(const kernel_job *job, const tile *t, const bundle *b, int input)
{
    if (HAS_TAPS(input))
        sum_taps(job, t, b, input);
    FOR_EACH (kind, 0, SUM_KINDS)
        if (HAS_PAIRS(input) && HAS_SUM(input, kind))
            sum_pairs(job, t, b, input, kind);
}
