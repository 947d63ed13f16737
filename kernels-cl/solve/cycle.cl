/* The multigrid cycle, as a list of steps in device memory. A launch takes one step on a large
 * level, or a single group takes all those that follow each other on small ones. */
#ifndef HOST
#include "generated/sizes.h"
#endif

#include "solve/direction.cl"
#include "solve/transfers.cl"

INLINE operand level_of(const team *t, int slot, i64 start)
{
    GLOBAL real *levels = slot == CYCLE_B   ? reals_of(t, CYCLE_B)
                          : slot == CYCLE_X ? reals_of(t, CYCLE_X)
                                            : reals_of(t, CYCLE_SPARE);
    return as_operand(levels + start);
}

INLINE medium step_medium(const team *t, GLOBAL const cycle_step *step)
{
    return medium_of(t, step->cells, step->start, step->weights[0], step->weights[1],
                     step->weights[2]);
}

/* to = keep * from + (gain * b - length * A(from)), which is a smoother's step or a residual. Gives
 * its part of b . to. */
INLINE pack relax(const team *t, GLOBAL const cycle_step *step)
{
    const medium m = step_medium(t, step);
    const tiling tiles = step->tiles;
    const operand bs = level_of(t, CYCLE_B, step->start);
    const operand from = level_of(t, step->from, step->start);
    const operand to = level_of(t, step->to, step->start);
    const real keep = REAL_FROM_BITS(step->keep), gain = REAL_FROM_BITS(step->gain);
    const real length = REAL_FROM_BITS(step->length);
    pack dots = repeated(0);
    FOR_EACH_ROW (mine, t, tiles, m.cells, LANES) {
        const row at = find_row(m.cells, mine.this_row);
        FOR_EACH_PLACE (here, mine, m.cells, at.is_on_border) {
            const pack b = read_pack(bs, at.start + here.x);
            const star u = read_star(from, m.cells, &at, here, 0);
            const pack change = gain * b - length * operator_of(&m, &at, here, &u);
            const pack next = trimmed(keep * u.centre + change, m.cells, here);
            write_pack(to, at.start + here.x, next);
            dots = dots + b * next;
        }
    }
    return dots;
}

/* The two ends of a periodic axis of odd length have one colour, and so move at once. That
 * converges only with a shorter step, without which the cycle would not be definite. */
#define SEAM_DAMPING ((real)0.6F)

INLINE bool is_on_seam(layout cells, int axis, int first, int end)
{
    const int size = cells.size[axis];
    return cells.border[axis] == BORDER_WRAP && size % 2 == 1 && size > 1 &&
           (first == 0 || end >= size);
}

/* Half a sweep of red-black over-relaxation on a domain. A cell with no conductance gets 0. */
INLINE pack sweep(const team *t, GLOBAL const cycle_step *step)
{
    const medium m = step_medium(t, step);
    const tiling tiles = step->tiles;
    const bool from_zero = step->from == NONE;
    const operand bs = level_of(t, CYCLE_B, step->start);
    const operand from = level_of(t, step->from, step->start);
    const operand to = level_of(t, step->to, step->start);
    const real length = REAL_FROM_BITS(step->length);
    const int colour = step->colour;
    const layout cells = step->cells;
    const pack zero = repeated(0);
    pack dots = zero;
    FOR_EACH_ROW (mine, t, tiles, m.cells, LANES) {
        const row at = find_row(m.cells, mine.this_row);
        const int z = at.position[AXIS_Z], y = at.position[AXIS_Y];
        const bool is_seam =
            is_on_seam(cells, AXIS_Z, z, z + 1) || is_on_seam(cells, AXIS_Y, y, y + 1);
        const real own = is_seam ? SEAM_DAMPING * length : length;
        const real odd = (z + y + colour) & 1 ? own : 0;
        const pack lengths = shuffled(repeated(own - odd), repeated(odd), 0, LANES, 0);
        FOR_EACH_PLACE (here, mine, m.cells, at.is_on_border) {
            const pack b = read_pack(bs, at.start + here.x);
            const star conductances = read_conductances(&m, &at, here);
            pack old = zero, excess = zero - b;
            if (!from_zero) {
                const star u = read_star(from, m.cells, &at, here, 0);
                old = u.centre;
                excess = inflow(m.cells, &conductances, &u) - b;
            }
            pack total = conductances.centre;
            FOR_EACH_ARM (axis, side, STENCIL_AXES, m.cells)
                total = total + conductances.arms[axis][side];
            if (!here.is_inner && !is_seam && is_on_seam(cells, AXIS_X, here.x, here.x + LANES))
                excess = SEAM_DAMPING * excess;
            const pack moved = where_less(zero, total, old + lengths * excess / total, zero);
            const pack next = trimmed(moved, m.cells, here);
            write_pack(to, at.start + here.x, next);
            dots = dots + b * next;
        }
    }
    return dots;
}

INLINE transfer step_transfer(const team *t, GLOBAL const cycle_step *step)
{
    const transfer how = {!IS_ON_DOMAIN(t),
                          step->cells,
                          step->coarse_cells,
                          {step->transfers[0], step->transfers[1], step->transfers[2]}};
    return how;
}

INLINE pack take_smoothing_step(const team *t, GLOBAL const cycle_step *step)
{
    return IS_ON_DOMAIN(t) && step->operation == STEP_SWEEP ? sweep(t, step) : relax(t, step);
}

INLINE pack take_step(const team *t, GLOBAL const cycle_step *step)
{
    if (step->operation < STEP_RESTRICT)
        return take_smoothing_step(t, step);
    const transfer how = step_transfer(t, step);
    if (step->operation == STEP_RESTRICT)
        restrict_level(t, step->tiles, &how, (real)step->scale,
                       level_of(t, CYCLE_SPARE, step->start),
                       level_of(t, CYCLE_B, step->coarse_start));
    else
        prolong_level(t, step->tiles, &how, level_of(t, CYCLE_X, step->coarse_start),
                      level_of(t, CYCLE_X, step->start));
    return repeated(0);
}

INLINE GLOBAL const cycle_step *steps_of(const team *t)
{
    return (GLOBAL const cycle_step *)bytes_of(t, CYCLE_STEPS);
}

/* The sum is that of the last step. */
INLINE_BARRIERS void run_cycle(const team *t)
{
    real totals[] = {0};
    for (u32 index = t->given->first; index < t->given->end; index++) {
        totals[0] = lane_sum(take_step(t, steps_of(t) + index));
#ifndef ONE_ITEM_GROUPS
        MEMORY_BARRIER();
#endif
    }
    leave_partials(t, totals, 1);
}
SOLVER_KERNEL(cycle)

/* One step that is no transfer, in far fewer of a GPU's registers. */
INLINE void run_smooth(const team *t)
{
    if (MOST_MEMBERS == 1)
        return;
    real totals[] = {lane_sum(take_smoothing_step(t, steps_of(t) + t->given->first))};
    leave_partials(t, totals, 1);
}
SOLVER_KERNEL(smooth)

#include "solve/coarsen.cl"
