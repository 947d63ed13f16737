/* The passes over whole vectors that the Krylov methods are made of, each with its dot products. */
#ifndef HOST
#include "generated/sizes.h"
#endif

#include "solve/operator.cl"

/* x = keep * x + factor * y, and the sum of the squares of x * scale. A vector whose number is 0 is
 * not read. */
INLINE void run_combine(const team *t)
{
    const layout cells = t->given->cells;
    const operand xs = operand_of(t, COMBINE_X), ys = operand_of(t, COMBINE_Y);
    const real keep = number_of(t, COMBINE_KEEP), factor = number_of(t, COMBINE_FACTOR);
    pack squares = repeated(0);
    FOR_EACH_ROW (mine, t, t->given->tiles, cells, LANES) {
        FOR_EACH_PLACE (here, mine, cells, false) {
            const i64 index = (i64)mine.this_row * cells.pitch + here.x;
            const pack kept = keep != 0 ? read_pack(xs, index) : repeated(0);
            const pack added = factor != 0 ? read_pack(ys, index) : repeated(0);
            const pack sum = trimmed(keep * kept + factor * added, cells, here);
            write_pack(xs, index, sum);
            const pack scaled = sum * number_of(t, COMBINE_SCALE);
            squares = squares + scaled * scaled;
        }
    }
    real totals[] = {lane_sum(squares)};
    leave_partials(t, totals, 1);
}
SOLVER_KERNEL(combine)

/* r = (f - unit * A(u)) * scale, and the sums of its magnitudes and its squares. With no u, r holds
 * A(u) to begin with. */
INLINE void run_residual(const team *t)
{
    const medium m = finest_medium(t);
    const operand fs = as_operand(reals_of(t, RESIDUAL_F));
    const operand us = operand_of(t, RESIDUAL_U), rs = operand_of(t, RESIDUAL_R);
    pack magnitudes = repeated(0), squares = repeated(0);
    FOR_EACH_ROW (mine, t, t->given->tiles, m.cells, LANES) {
        const row at = find_row(m.cells, mine.this_row);
        FOR_EACH_PLACE (here, mine, m.cells, at.is_on_border) {
            const pack f = read_pack(fs, at.start + here.x);
            pack product;
            if (has_slot(t, RESIDUAL_U)) {
                const star u =
                    read_star(us, m.cells, &at, here, number_of(t, RESIDUAL_BORDER_VALUE));
                product = operator_of(&m, &at, here, &u) * number_of(t, RESIDUAL_UNIT);
            } else {
                product = read_pack(rs, at.start + here.x);
            }
            const pack r = trimmed((f - product) * number_of(t, RESIDUAL_SCALE), m.cells, here);
            write_pack(rs, at.start + here.x, r);
            magnitudes = magnitudes + where_less(r, repeated(0), repeated(0) - r, r);
            squares = squares + r * r;
        }
    }
    real totals[] = {lane_sum(magnitudes), lane_sum(squares)};
    leave_partials(t, totals, 2);
}
SOLVER_KERNEL(residual)

/* y = A(x), y . w and y . y. With no x, y is there already. */
INLINE void run_product(const team *t)
{
    const medium m = finest_medium(t);
    const operand xs = as_operand(reals_of(t, PRODUCT_X)), ys = as_operand(reals_of(t, PRODUCT_Y));
    pack dots = repeated(0), squares = repeated(0);
    FOR_EACH_ROW (mine, t, t->given->tiles, m.cells, LANES) {
        const row at = find_row(m.cells, mine.this_row);
        FOR_EACH_PLACE (here, mine, m.cells, at.is_on_border) {
            const pack w = read_pack(as_operand(reals_of(t, PRODUCT_W)), at.start + here.x);
            pack y;
            if (has_slot(t, PRODUCT_X)) {
                const star around = read_star(xs, m.cells, &at, here, 0);
                y = trimmed(operator_of(&m, &at, here, &around), m.cells, here);
                write_pack(ys, at.start + here.x, y);
            } else {
                y = read_pack(ys, at.start + here.x);
            }
            dots = dots + y * w;
            squares = squares + y * y;
        }
    }
    real totals[] = {lane_sum(dots), lane_sum(squares)};
    leave_partials(t, totals, 2);
}
SOLVER_KERNEL(product)

/* A step along x, whose length is the ratio of two entries: e += length * x, r -= length * A(x),
 * r . r and r . w. A(x) may be given; e, w and a float32 copy of r are optional. */
INLINE void run_advance(const team *t)
{
    const medium m = finest_medium(t);
    const operand xs = operand_of(t, ADVANCE_X);
    const operand es = as_operand(reals_of(t, ADVANCE_E)), rs = as_operand(reals_of(t, ADVANCE_R));
    const operand copies = {bytes_of(t, ADVANCE_COPY), true};
    const bool reads_e = has_slot(t, ADVANCE_E) && !has_flag(t, FROM_ZERO);
    const real length = ratio(table_entry(t, 0), table_entry(t, 1));
    pack squares = repeated(0), dots = repeated(0);
    FOR_EACH_ROW (mine, t, t->given->tiles, m.cells, LANES) {
        const row at = find_row(m.cells, mine.this_row);
        FOR_EACH_PLACE (here, mine, m.cells, at.is_on_border) {
            const i64 index = at.start + here.x;
            const pack e = reads_e ? read_pack(es, index) : repeated(0);
            pack r = read_pack(rs, index);
            pack along, product;
            if (has_slot(t, ADVANCE_PRODUCT)) {
                product = read_pack(as_operand(reals_of(t, ADVANCE_PRODUCT)), index);
                along = has_slot(t, ADVANCE_E) ? read_pack(xs, index) : product;
            } else {
                const star around = read_star(xs, m.cells, &at, here, 0);
                product = operator_of(&m, &at, here, &around);
                along = around.centre;
            }
            r = trimmed(r - length * product, m.cells, here);
            squares = squares + r * r;
            if (has_slot(t, ADVANCE_W))
                dots = dots + r * read_pack(as_operand(reals_of(t, ADVANCE_W)), index);
            if (has_slot(t, ADVANCE_E))
                write_pack(es, index, trimmed(e + length * along, m.cells, here));
            write_pack(rs, index, r);
            if (has_slot(t, ADVANCE_COPY))
                write_pack(copies, index, r);
        }
    }
    real totals[] = {lane_sum(squares), lane_sum(dots)};
    leave_partials(t, totals, 2);
}
SOLVER_KERNEL(advance)

/* Each group joins the `end` partials of one sum, for its entry of the table. */
INLINE void run_join(const team *t)
{
    const u32 count = t->given->end;
    real total = 0;
    for (u32 index = MEMBER; index < count; index += MEMBERS)
        total =
            joined(t, total, read_number(operand_of(t, SLOT_PARTIALS), t->group * count + index));
    join_members(t, &total, 1);
    FOR_EACH (k, 0, MAX_SUMS)
        if (MEMBER == 0 && t->group == (u32)k && t->given->entries[k] != NO_ENTRY)
            reals_of(t, SLOT_TABLE)[t->given->entries[k]] = total;
}
SOLVER_KERNEL(join)
