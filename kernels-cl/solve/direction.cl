/* A method's next direction. It has the precision of the cycle that it comes from, and so shares
 * that program. */
#pragma once

#include "solve/operator.cl"

/* next = z + beta * last, where beta is one ratio of entries over another. With TAKES_SUMS it also
 * finds next . A(next), and then cannot overwrite `last`. */
INLINE void run_direction(const team *t)
{
    const medium m = finest_medium(t);
    const operand zs = as_operand(reals_of(t, DIRECTION_Z));
    const operand lasts = as_operand(reals_of(t, DIRECTION_LAST));
    const real beta = has_flag(t, FROM_ZERO) ? 0
                                             : ratio(ratio(table_entry(t, 0), table_entry(t, 1)),
                                                     ratio(table_entry(t, 2), table_entry(t, 3)));
    pack curvature = repeated(0);
    FOR_EACH_ROW (mine, t, t->given->tiles, m.cells, LANES) {
        const row at = find_row(m.cells, mine.this_row);
        FOR_EACH_PLACE (here, mine, m.cells, at.is_on_border) {
            star next;
            if (has_flag(t, TAKES_SUMS)) {
                const star z = read_star(zs, m.cells, &at, here, 0);
                next = read_star(lasts, m.cells, &at, here, 0);
                next.centre = z.centre + beta * next.centre;
                FOR_EACH_ARM (axis, side, STENCIL_AXES, m.cells)
                    next.arms[axis][side] = z.arms[axis][side] + beta * next.arms[axis][side];
                curvature = curvature + next.centre * operator_of(&m, &at, here, &next);
            } else {
                next.centre =
                    read_pack(zs, at.start + here.x) + beta * read_pack(lasts, at.start + here.x);
            }
            write_pack(as_operand(reals_of(t, DIRECTION_NEXT)), at.start + here.x,
                       trimmed(next.centre, m.cells, here));
        }
    }
    real totals[] = {lane_sum(curvature)};
    leave_partials(t, totals, 1);
}
SOLVER_KERNEL(direction)
