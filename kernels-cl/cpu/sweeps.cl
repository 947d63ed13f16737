/* The inner loops of weighted sums. Each sweeps along rows of scratch memory with a few vectors of
 * sums in registers, and may overhang `count`, for which rows have room. They know nothing of a
 * form, so a program has each once. */
#pragma once

#include "common/loops.cl"
#include "cpu/layout.h"
#include "cpu/runs.cl"

enum {
    ACROSS_VECTORS = 4,
    TAP_VECTORS = CHAIN_VECTORS / TAP_ROWS,
    /* Windows, sums and centres for MAX_BUNDLE_ROWS take 16 registers a vector. */
    DOWN_VECTORS = sizeof(real_vector) == 64 ? 2 : 1
};

/* Numbers that lie `step` apart, and go on at `ring` when they come to `ring_end`. */
typedef struct strand {
    SCRATCH const real *centre;
    i64 step;
    SCRATCH const real *ring;
    SCRATCH const real *ring_end;
} strand;

INLINE SCRATCH const real *along_strand(const strand *s, int distance)
{
    const i64 span = s->ring_end - s->ring;
    const i64 at = (s->centre - s->ring) + distance * s->step;
    return s->ring + (at < 0 ? at + span : at >= span ? at - span : at);
}

/* One run of a sum of rows: the pairs from distance `outer` down to just beyond `inner`. */
typedef struct pair_sweep {
    SCRATCH real *to[MAX_BUNDLE_ROWS];
    size_t upcoming[MAX_BUNDLE_ROWS]; /* rows to prefetch meanwhile */
    int upcoming_size;                /* of their elements */
    int count;
    strand from;
    GLOBAL const real *weights;
    int outer, inner;
    bool adds_centre;
} pair_sweep;

DEFINE_PAIR_TERM(real_vector, fuse_vectors, BROADCAST(REAL, -2))

INLINE real_vector add_pair(int kind, real_vector sum, real_vector weight, real_vector ahead,
                            real_vector behind, real_vector centre)
{
    return fuse_vectors(weight, pair_term(kind, ahead, behind, centre), sum);
}

/* For pairs within one row. */
INLINE void sweep_across(int kind, pair_sweep s)
{
    for (i64 x = 0; x < s.count; x += (i64)ACROSS_VECTORS * LANES) {
        SCRATCH const real *centre = s.from.centre + x;
        real_vector sums[ACROSS_VECTORS], centres[ACROSS_VECTORS];
        FOR_FIXED (v, ACROSS_VECTORS) {
            if (v * (int)sizeof(real_vector) % CACHE_LINE == 0)
                PREFETCH(s.upcoming[0] + (size_t)((x + v * LANES) * s.upcoming_size));
            sums[v] = BROADCAST(REAL, 0);
            centres[v] = LOAD_VECTOR(REAL, centre + v * LANES);
        }
        DO_NOT_UNROLL
        for (i64 k = s.outer; k > s.inner; k--) {
            const real_vector weight = BROADCAST(REAL, s.weights[k]);
            FOR_FIXED (v, ACROSS_VECTORS)
                sums[v] = add_pair(
                    kind, sums[v], weight, LOAD_VECTOR(REAL, centre + k * s.from.step + v * LANES),
                    LOAD_VECTOR(REAL, centre - k * s.from.step + v * LANES), centres[v]);
        }
        FOR_FIXED (v, ACROSS_VECTORS) {
            if (kind == SUM_EVEN && s.adds_centre)
                sums[v] = fuse_vectors(BROADCAST(REAL, s.weights[0]), centres[v], sums[v]);
            STORE_VECTOR(REAL, s.to[0] + x + v * LANES, sums[v]);
        }
    }
}

/* For pairs of rows. A bundle of rows is summed at once, between two windows that slide toward it,
 * so that a step loads only two new rows. */
INLINE void sweep_down(int kind, pair_sweep s)
{
    enum { SIZE = MAX_BUNDLE_ROWS };
    /* The rows in the order that each window takes them, so that no step has to mind the ring. */
    SCRATCH const real *centre_rows[SIZE];
    SCRATCH const real *behind_rows[LONGEST_SHORT_RADIUS + SIZE];
    SCRATCH const real *ahead_rows[LONGEST_SHORT_RADIUS + SIZE];
    const i64 steps = s.outer - s.inner;
    FOR_FIXED (row, SIZE)
        centre_rows[row] = along_strand(&s.from, row);
    KEEP_SMALL
    for (int index = 0; index < steps + SIZE; index++) {
        behind_rows[index] = along_strand(&s.from, index - s.outer);
        ahead_rows[index] = along_strand(&s.from, s.outer + SIZE - 1 - index);
    }
    for (i64 x = 0; x < s.count; x += (i64)DOWN_VECTORS * LANES) {
        real_vector sums[SIZE][DOWN_VECTORS], centres[SIZE][DOWN_VECTORS];
        real_vector behind[SIZE][DOWN_VECTORS], ahead[SIZE][DOWN_VECTORS];
        FOR_FIXED (row, SIZE)
            FOR_FIXED (v, DOWN_VECTORS) {
                sums[row][v] = BROADCAST(REAL, 0);
                centres[row][v] = LOAD_VECTOR(REAL, centre_rows[row] + x + v * LANES);
                behind[row][v] = LOAD_VECTOR(REAL, behind_rows[row] + x + v * LANES);
                ahead[row][v] = LOAD_VECTOR(REAL, ahead_rows[SIZE - 1 - row] + x + v * LANES);
            }
        if (s.upcoming_size > 0)
            FOR_FIXED (row, SIZE)
                FOR_FIXED (v, DOWN_VECTORS)
                    PREFETCH(s.upcoming[row] + (size_t)((x + v * LANES) * s.upcoming_size));
        /* The windows turn in their registers, and are back in place after SIZE steps. */
        DO_NOT_UNROLL
        for (i64 done = 0; done < steps; done += SIZE)
            FOR_FIXED (turn, SIZE) {
                if (done + turn == steps)
                    break;
                const real_vector weight = BROADCAST(REAL, s.weights[s.outer - done - turn]);
                SCRATCH const real *newest_behind = behind_rows[SIZE + done + turn];
                SCRATCH const real *newest_ahead = ahead_rows[SIZE + done + turn];
                FOR_FIXED (v, DOWN_VECTORS) {
                    FOR_FIXED (row, SIZE)
                        sums[row][v] = add_pair(kind, sums[row][v], weight,
                                                ahead[(row + SIZE - turn) % SIZE][v],
                                                behind[(row + turn) % SIZE][v], centres[row][v]);
                    behind[turn][v] = LOAD_VECTOR(REAL, newest_behind + x + v * LANES);
                    ahead[SIZE - 1 - turn][v] = LOAD_VECTOR(REAL, newest_ahead + x + v * LANES);
                }
            }
        FOR_FIXED (row, SIZE)
            FOR_FIXED (v, DOWN_VECTORS) {
                if (kind == SUM_EVEN && s.adds_centre)
                    sums[row][v] = fuse_vectors(BROADCAST(REAL, s.weights[0]),
                                                LOAD_VECTOR(REAL, centre_rows[row] + x + v * LANES),
                                                sums[row][v]);
                STORE_VECTOR(REAL, s.to[row] + x + v * LANES, sums[row][v]);
            }
    }
}

#define DEFINE_SWEEP(name, sweep, kind)                                                            \
    NOINLINE void name(const pair_sweep *s)                                                        \
    {                                                                                              \
        sweep(kind, *s);                                                                           \
    }
DEFINE_SWEEP(even_across, sweep_across, SUM_EVEN)
DEFINE_SWEEP(odd_across, sweep_across, SUM_ODD)
DEFINE_SWEEP(curve_across, sweep_across, SUM_CURVE)
DEFINE_SWEEP(even_down, sweep_down, SUM_EVEN)
DEFINE_SWEEP(odd_down, sweep_down, SUM_ODD)
DEFINE_SWEEP(curve_down, sweep_down, SUM_CURVE)

INLINE void sweep_pairs(int kind, bool across, const pair_sweep *s)
{
    if (kind == SUM_EVEN)
        across ? even_across(s) : even_down(s);
    else if (kind == SUM_ODD)
        across ? odd_across(s) : odd_down(s);
    else
        across ? curve_across(s) : curve_down(s);
}

/* Stretches of taps, up to where some row's run ends. */
typedef struct tap_sweep {
    SCRATCH real *to[TAP_ROWS];
    int count;
    int goes_on; /* a bit for each row that starts from the sums that are there */
    strand planes;
    i64 row_step;
    i64 pixel_step;
    GLOBAL const real *weights; /* of the first */
    GLOBAL const stretch *first;
    GLOBAL const stretch *end;
} tap_sweep;

/* Gives the weights that follow. */
INLINE GLOBAL const real *add_stretch(int rows, real_vector sums[TAP_ROWS][TAP_VECTORS],
                                      GLOBAL const real *weights, SCRATCH const real *from,
                                      i64 step, int count)
{
    DO_NOT_UNROLL
    for (int tap = 0; tap < count; tap++, from += step) {
        real_vector numbers[TAP_VECTORS];
        FOR_FIXED (v, TAP_VECTORS)
            numbers[v] = LOAD_VECTOR_ONCE(REAL, from + v * LANES);
        FOR_FIXED (row, TAP_ROWS) {
            if ((rows >> row & 1) == 0)
                continue;
            const real_vector weight = BROADCAST(REAL, *weights++);
            FOR_FIXED (v, TAP_VECTORS)
                sums[row][v] = fuse_vectors(weight, numbers[v], sums[row][v]);
        }
    }
    return weights;
}

NOINLINE void sweep_taps(const tap_sweep *given)
{
    const tap_sweep s = *given;
    for (i64 x = 0; x < s.count; x += (i64)TAP_VECTORS * LANES) {
        real_vector sums[TAP_ROWS][TAP_VECTORS];
        FOR_FIXED (row, TAP_ROWS)
            FOR_FIXED (v, TAP_VECTORS) {
                sums[row][v] = BROADCAST(REAL, 0);
                if (s.goes_on >> row & 1)
                    sums[row][v] = LOAD_VECTOR(REAL, s.to[row] + x + v * LANES);
            }
        GLOBAL const real *weights = s.weights;
        for (GLOBAL const stretch *taps = s.first; taps < s.end; taps++) {
            SCRATCH const real *from = along_strand(&s.planes, taps->offset[AXIS_Z]) + x +
                                       taps->offset[AXIS_Y] * s.row_step +
                                       taps->offset[AXIS_X] * s.pixel_step;
            if (taps->rows == BOTH_ROWS)
                weights = add_stretch(BOTH_ROWS, sums, weights, from, s.pixel_step, taps->count);
            else if (taps->rows == 1)
                weights = add_stretch(1, sums, weights, from, s.pixel_step, taps->count);
            else
                weights = add_stretch(2, sums, weights, from, s.pixel_step, taps->count);
        }
        FOR_FIXED (row, TAP_ROWS)
            FOR_FIXED (v, TAP_VECTORS)
                STORE_VECTOR(REAL, s.to[row] + x + v * LANES, sums[row][v]);
    }
}

/* Adds a run to a row of long sums, and leaves what they come to in its place. */
NOINLINE void sweep_long_sums(SCRATCH real *RESTRICT run, SCRATCH real *RESTRICT totals,
                              SCRATCH real *RESTRICT errors, int count, bool is_first)
{
    VECTORISE
    for (i64 i = 0; i < count; i++) {
        const long_sum before = {is_first ? 0 : totals[i], is_first ? 0 : errors[i]};
        const long_sum after = with_run(before, run[i]);
        totals[i] = after.total;
        errors[i] = after.error;
        run[i] = settled(after);
    }
}
