/* Loops on a GPU. A thread keeps the sums of SLIDE neighbouring points in registers, and slides a
 * window along the line that they lie on. So a step loads one or two numbers for SLIDE terms. A
 * short row needs no sliding, since one window holds all that it reads. */
#pragma once

#define LONGEST_BATCH LARGER(SLIDE + 2 * WIDEST_WINDOW, PANEL_BATCH)
#define SLIDE_BATCHES (SLIDE / SLIDE_STEPS)

#include "common/arithmetic.cl"
#include "common/loops.cl"
#include "gpu/column.cl"
#include "gpu/packets.cl"

/* What a thread knows of one input at each of its points. */
typedef struct input_sums {
    real window[LONGEST_BATCH];
    real weights[SUM_KINDS][ROW_WEIGHTS(WIDEST_WINDOW)]; /* of rows that fit the window */
    real centres[SLIDE];
    real sums[SUM_KINDS][SLIDE]; /* of the latest run, until they are finished */
    long_sum earlier[SUM_KINDS][HAS_LONG_LOOPS ? SLIDE : 1];
} input_sums;

/* What point() can ask about one of those points. */
typedef struct neighbourhood {
    const kernel_job *job;
    const input_sums *inputs;
    int point;
} neighbourhood;

/* A stage with loops reads nothing else off centre. */
INLINE value read_at(const neighbourhood *n, int input, int z, int y, int x)
{
    return n->inputs[input].centres[n->point];
}

INLINE value sum_at(const neighbourhood *n, int input, int kind)
{
    return n->inputs[input].sums[kind][n->point];
}

/* The generated one. */
INLINE void point(int stage, const neighbourhood *n, value *results);

/* Columns of arrays, or a row of a tile in local memory. */
typedef struct line {
    int input;
    bool is_in_tile;
    GROUP_POINTER const real *in_tile; /* at the thread's first point */
    const column *columns;             /* of every input that has an array */
} line;

INLINE void load_from_array(const kernel_job *job, const line *l, int input, int distance,
                            int count, real *to)
{
    if (INPUT(l->input).loop == NO_LOOP)
        load_centres(job, &l->columns[input], count, to);
    else
        load_column(job, &l->columns[input], distance, count, to);
}

/* A first stage that reads only the centre is computed wherever its results are wanted. */
INLINE void load_mapped(const kernel_job *job, const line *l, int distance, int count, real *to)
{
    input_sums loaded[INPUT_COUNT];
    FOR_EACH_INPUT(input, 0, STAGE(0).end_input,
                   load_from_array(job, l, input, distance, count, loaded[input].window));
    FOR_EACH (i, 0, LONGEST_BATCH) {
        if (i >= count)
            continue;
        FOR_EACH (input, 0, STAGE(0).end_input)
            loaded[input].centres[0] = loaded[input].window[i];
        const neighbourhood n = {job, loaded, 0};
        real results[OUTPUT_COUNT];
        point(0, &n, results);
        to[i] = results[LARGER(INPUT(l->input).feeder, 0)];
    }
}

INLINE void load_line(const kernel_job *job, const line *l, int distance, int count, real *to)
{
    if (l->is_in_tile) {
        FOR_EACH (i, 0, LONGEST_BATCH)
            if (i < count)
                to[i] = l->in_tile[distance + i];
    } else if (DOWN_STAGE > 0 && INPUT(l->input).port == NONE) {
        load_mapped(job, l, distance, count, to);
    } else {
        load_from_array(job, l, l->input, distance, count, to);
    }
}

INLINE void start_sums(input_sums *known)
{
    FOR_EACH (i, 0, SLIDE)
        known->centres[i] = 0;
    FOR_EACH (kind, 0, SUM_KINDS)
        FOR_EACH (i, 0, SLIDE) {
            known->sums[kind][i] = 0;
            if (HAS_LONG_LOOPS)
                known->earlier[kind][i].total = known->earlier[kind][i].error = 0;
        }
}

INLINE void end_run(int input, input_sums *known)
{
    FOR_EACH (kind, 0, SUM_KINDS)
        FOR_EACH (i, 0, SLIDE)
            if (IS_LONG(input)) {
                known->earlier[kind][i] = with_run(known->earlier[kind][i], known->sums[kind][i]);
                known->sums[kind][i] = 0;
            }
}

#define HAS_WHOLE_WINDOW(input) (!HAS_TAPS(input) && !HAS_PAIRS(input))

INLINE real row_weight(const kernel_job *job, int input, const input_sums *known, int kind,
                       int distance)
{
    return HAS_WHOLE_WINDOW(input) ? known->weights[kind][distance]
                                   : loop_weights(job, input, kind)[distance];
}

INLINE void finish_sums(const kernel_job *job, int input, input_sums *known)
{
    FOR_EACH (kind, 0, SUM_KINDS)
        FOR_EACH (i, 0, SLIDE) {
            real *sum = &known->sums[kind][i];
            if (IS_LONG(input))
                *sum = settled(known->earlier[kind][i]);
            if (INPUT(input).loop == LOOP_ROWS && kind == SUM_EVEN)
                *sum = op_FMA(row_weight(job, input, known, kind, 0), known->centres[i], *sum);
        }
}

DEFINE_PAIR_TERM(real, op_FMA, -2)

enum { PACKET = PACKET_BYTES / sizeof(real) };

/* Adds the pairs at one distance. Point i has them at behind[i] and ahead[i]. */
INLINE void add_pair(const kernel_job *job, int input, int distance, const real *behind,
                     const real *ahead, input_sums *known)
{
    FOR_EACH (kind, 0, SUM_KINDS) {
        if (!HAS_SUM(input, kind))
            continue;
        const real weight = row_weight(job, input, known, kind, distance);
        FOR_EACH (i, 0, SLIDE)
            known->sums[kind][i] =
                op_FMA(weight, pair_term(kind, ahead[i], behind[i], known->centres[i]),
                       known->sums[kind][i]);
    }
}

/* Loads all that the input reads, if that fits one window. It comes before sum_line(). */
INLINE void load_window(const kernel_job *job, int input, const line *l, input_sums *known)
{
    if (HAS_WHOLE_WINDOW(input))
        load_line(job, l, -INPUT(input).window, SLIDE + 2 * INPUT(input).window, known->window);
}

INLINE void add_window(const kernel_job *job, int input, input_sums *known)
{
    const int reach = INPUT(input).window;
    const real *window = known->window;
    FOR_EACH (i, 0, SLIDE)
        known->centres[i] = window[reach + i];
    /* All at once, since a load after each test of the radius would be waited for. */
    FOR_EACH (kind, 0, SUM_KINDS)
        FOR_EACH (distance, 0, WIDEST_WINDOW + 1)
            if (HAS_SUM(input, kind) && distance <= reach && distance % PACKET == 0)
                load_packet(REAL_TYPE, known->weights[kind] + distance,
                            (GLOBAL const char *)(loop_weights(job, input, kind) + distance),
                            PACKET);
    FOR_EACH (skipped, 0, WIDEST_WINDOW)
        if (skipped < reach && reach - skipped <= loop_word(job, input, LOOP_RADIUS))
            add_pair(job, input, reach - skipped, window + skipped, window + 2 * reach - skipped,
                     known);
}

/* Adds the pairs from distance `outer` down to just beyond `inner`, a multiple of SLIDE. Two
 * windows slide toward the points, and end on them if `inner` is 0. That gives the centres, unless
 * a curve has needed them all along. */
INLINE void add_pairs(const kernel_job *job, int input, const line *before, const line *after,
                      int outer, int inner, input_sums *known)
{
    real behind[SLIDE + SLIDE_STEPS], ahead[SLIDE_STEPS + SLIDE];
    int distance = rounded_up(outer, SLIDE);
    load_line(job, before, -distance, SLIDE, behind);
    load_line(job, after, distance, SLIDE, ahead + SLIDE_STEPS);
    /* Once a whole window is new, it is back in the same registers, with no moves. */
    DO_NOT_UNROLL
    while (distance > inner)
        FOR_EACH (batch, 0, SLIDE_BATCHES) {
            load_line(job, before, SLIDE - distance, SLIDE_STEPS, behind + SLIDE);
            load_line(job, after, distance - SLIDE_STEPS, SLIDE_STEPS, ahead);
            FOR_EACH (step, 0, SLIDE_STEPS)
                if (distance - step <= outer)
                    add_pair(job, input, distance - step, behind + step, ahead + SLIDE_STEPS - step,
                             known);
            FOR_EACH (i, 0, SLIDE) {
                behind[i] = behind[i + SLIDE_STEPS];
                ahead[SLIDE_STEPS + SLIDE - 1 - i] = ahead[SLIDE - 1 - i];
            }
            distance -= SLIDE_STEPS;
        }
    FOR_EACH (i, 0, SLIDE)
        if (!HAS_SUM(input, SUM_CURVE))
            known->centres[i] = behind[i];
}

INLINE void add_taps(int count, const real *weights, const real *window, input_sums *known)
{
    FOR_EACH (step, 0, WIDEST_WINDOW) {
        if (step >= count)
            SKIP_THE_REST;
        FOR_EACH (i, 0, SLIDE)
            known->sums[SUM_EVEN][i] =
                op_FMA(weights[step], window[step + i], known->sums[SUM_EVEN][i]);
    }
}

/* Adds segment number `index`, which starts `distance` along the line. */
INLINE void add_segment(const kernel_job *job, int input, const line *l, int index, int distance,
                        input_sums *known)
{
    const int longest = INPUT(input).window;
    const int count = loop_segments(job, input)[index].count;
    const bool ends_run = IS_LONG(input) && loop_segments(job, input)[index].ends_run;
    GLOBAL const real *given =
        loop_weights(job, input, SUM_EVEN) + index * rounded_up(longest, PACKET);
    real window[LONGEST_BATCH], weights[WIDEST_WINDOW + PACKET];
    FOR_EACH (step, 0, WIDEST_WINDOW)
        if (step < longest && step % PACKET == 0)
            load_packet(REAL_TYPE, weights + step, (GLOBAL const char *)(given + step), PACKET);
    load_line(job, l, distance, SLIDE + longest - 1, window);
    if (count == longest)
        add_taps(longest, weights, window, known);
    else
        add_taps(smaller(count, longest - 1), weights, window, known);
    if (ends_run)
        end_run(input, known);
}

/* Runs an input's whole loop, where one line has all that it reads. */
INLINE void sum_line(const kernel_job *job, int input, const line *l, input_sums *known)
{
    start_sums(known);
    if (HAS_WHOLE_WINDOW(input)) {
        add_window(job, input, known);
    } else if (HAS_PAIRS(input)) {
        if (HAS_SUM(input, SUM_CURVE))
            load_line(job, l, 0, SLIDE, known->centres);
        int outer = loop_word(job, input, LOOP_RADIUS);
        DO_NOT_UNROLL
        do {
            const int inner = run_end(job, input, outer);
            add_pairs(job, input, l, l, outer, inner, known);
            end_run(input, known);
            outer = inner;
        } while (IS_LONG(input) && outer > 0);
    } else if (HAS_TAPS(input)) {
        DO_NOT_UNROLL
        for (int index = 0; index < loop_word(job, input, LOOP_SEGMENT_COUNT); index++)
            add_segment(job, input, l, index,
                        loop_segments(job, input)[index].offset[INPUT(input).loop_axis], known);
    }
    finish_sums(job, input, known);
}
