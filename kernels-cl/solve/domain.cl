/* From the caller's account of a domain to the solver's. The solver's unknowns are the free cells.
 * It keeps 0 in all others, and what fixed cells and borders give is moved into f. These run once
 * for a domain or for a solve, so they take a cell at a time. */
#ifndef HOST
#include "generated/sizes.h"
#endif

#include "solve/operator.cl"

/* An element of one of the caller's arrays, or `otherwise` if there is no such array. */
INLINE real given_at(const team *t, int slot, i64 index, real otherwise)
{
    const int type = t->given->types[slot];
    if (type == NO_TYPE)
        return otherwise;
    index += t->given->batched_slots >> slot & 1 ? t->given->batch_start : 0;
    return load_element(type, bytes_of(t, slot) + index * type_size(type));
}

INLINE real conductivity_at(const team *t, i64 index)
{
    return given_at(t, DOMAIN_CONDUCTIVITY, index, 1);
}

INLINE real absorption_at(const team *t, i64 index)
{
    return given_at(t, DOMAIN_ABSORPTION, index, number_of(t, UNIFORM_ABSORPTION));
}

INLINE real value_at(const team *t, i64 index)
{
    return given_at(t, DOMAIN_VALUES, index, number_of(t, UNIFORM_VALUE));
}

INLINE GLOBAL u8 *kinds_of(const team *t)
{
    return (GLOBAL u8 *)bytes_of(t, DOMAIN_KINDS);
}

/* The cell across a face. On a clamp border, and on a constant one, it is the cell itself. */
typedef struct across {
    i64 index;
    bool is_outside;
} across;

INLINE across look_across(layout cells, const row *at, int x, int axis, int side)
{
    const neighbour in_row = neighbour_at(cells, AXIS_X, x + 2 * side - 1);
    const across along_row = {at->start + in_row.position, in_row.is_outside};
    const across other_row = {at->beside[axis & 1][side] + x, at->is_outside[axis & 1][side]};
    return axis == AXIS_X ? along_row : other_row;
}

/* In the methods' units, for a cell whose own conductivity is positive. */
INLINE real conductance(const team *t, int axis, real own, i64 other_index)
{
    const real a = own * number_of(t, CONDUCTIVITY_SCALE);
    const real b = conductivity_at(t, other_index) * number_of(t, CONDUCTIVITY_SCALE);
    return REAL_FROM_BITS(t->given->weights[axis]) * (a == b ? a : 2 * a * (b / (a + b)));
}

INLINE bool is_finite_number(real number)
{
    return number - number == 0;
}

INLINE int kind_of(const team *t, const row *at, int x, real k, real c)
{
    const i64 index = at->start + x;
    const int faults = (k >= 0 && is_finite_number(k) ? 0 : BAD_CONDUCTIVITY) |
                       (c >= 0 && is_finite_number(c) ? 0 : BAD_ABSORPTION);
    if (given_at(t, SURVEY_FIXED, index, 0) != 0)
        return faults | CELL_FIXED | (is_finite_number(value_at(t, index)) ? 0 : BAD_VALUE);
    if (!(k > 0))
        return faults;
    bool is_grounded = false;
    FOR_EACH_ARM (axis, side, STENCIL_AXES, t->given->cells) {
        const across other = look_across(t->given->cells, at, x, axis, side);
        if (other.is_outside || given_at(t, SURVEY_FIXED, other.index, 0) != 0)
            is_grounded = is_grounded || conductivity_at(t, other.index) > 0;
    }
    return faults | CELL_FREE | (is_grounded ? CELL_GROUNDED : 0) | (c > 0 ? CELL_ABSORBS : 0);
}

INLINE void note_range(real *most, real number)
{
    most[0] = LARGER(most[0], number);
    if (number > 0 && number * most[1] < 1)
        most[1] = 1 / number;
}

/* Finds each cell's kind, and the ranges of k and c. */
INLINE void run_survey(const team *t)
{
    const layout cells = t->given->cells;
    real most[MAX_SUMS] = {0, 0, 0, 0};
    FOR_EACH_ROW (mine, t, t->given->tiles, cells, 1) {
        const row at = find_row(cells, mine.this_row);
        FOR_EACH_X (x, mine) {
            const real k = conductivity_at(t, at.start + x), c = absorption_at(t, at.start + x);
            kinds_of(t)[at.start + x] = (u8)kind_of(t, &at, x, k, c);
            note_range(most + MOST_CONDUCTIVITY, k);
            note_range(most + MOST_ABSORPTION, c);
        }
    }
    leave_partials(t, most, MAX_SUMS);
}
SOLVER_KERNEL(survey)

INLINE bool is_held(const team *t, across other)
{
    return other.is_outside || kinds_of(t)[other.index] & CELL_FIXED;
}

INLINE void connect_cell(const team *t, const row *at, int x)
{
    const i64 index = at->start + x;
    const int kind = kinds_of(t)[index];
    real faces[STENCIL_AXES] = {0, 0, 0}, grounds[STENCIL_AXES] = {0, 0, 0}, leak = 0;
    if (kind & CELL_FREE) {
        const real k = conductivity_at(t, index);
        if (kind & CELL_ABSORBS)
            leak = absorption_at(t, index) / number_of(t, DOMAIN_UNIT);
        FOR_EACH_ARM (axis, side, STENCIL_AXES, t->given->cells) {
            const across other = look_across(t->given->cells, at, x, axis, side);
            const bool grounds_it = kind & CELL_GROUNDED && is_held(t, other);
            const bool joins = side == 0 && other.index != index;
            if (grounds_it || (joins && kinds_of(t)[other.index] & CELL_FREE)) {
                const real through = conductance(t, axis, k, other.index);
                grounds[axis] += grounds_it ? through : 0;
                faces[axis] += grounds_it ? 0 : through;
            }
        }
    }
    FOR_EACH (axis, 0, STENCIL_AXES) {
        leak += grounds[axis];
        if (has_slot(t, SLOT_FACES + axis))
            write_number(operand_of(t, SLOT_FACES + axis), index, faces[axis]);
        if (has_slot(t, CONNECT_GROUNDS + axis))
            write_number(operand_of(t, CONNECT_GROUNDS + axis), index, grounds[axis]);
    }
    write_number(operand_of(t, SLOT_LEAK), index, leak);
}

/* Fills the faces and the leak, and for the multigrid the leak's part on each axis. */
INLINE void run_connect_cells(const team *t)
{
    const layout cells = t->given->cells;
    FOR_EACH_ROW (mine, t, t->given->tiles, cells, 1) {
        const row at = find_row(cells, mine.this_row);
        FOR_EACH_X (x, mine)
            connect_cell(t, &at, x);
    }
}
SOLVER_KERNEL(connect_cells)

/* What flows into a free cell at 0 from what is held at a value. */
INLINE real supply(const team *t, const row *at, int x)
{
    const real k = conductivity_at(t, at->start + x);
    real total = 0;
    FOR_EACH_ARM (axis, side, STENCIL_AXES, t->given->cells) {
        const across other = look_across(t->given->cells, at, x, axis, side);
        if (is_held(t, other))
            total +=
                conductance(t, axis, k, other.index) *
                (other.is_outside ? number_of(t, DOMAIN_BORDER_VALUE) : value_at(t, other.index));
    }
    return total * number_of(t, DOMAIN_UNIT);
}

/* Makes f the right-hand side for the free cells. */
INLINE void run_pose(const team *t)
{
    const layout cells = t->given->cells;
    GLOBAL real *f = reals_of(t, DOMAIN_VECTOR);
    FOR_EACH_ROW (mine, t, t->given->tiles, cells, 1) {
        const row at = find_row(cells, mine.this_row);
        FOR_EACH_X (x, mine) {
            const int kind = kinds_of(t)[at.start + x];
            if (!(kind & CELL_FREE))
                f[at.start + x] = 0;
            else if (kind & CELL_GROUNDED)
                f[at.start + x] -= supply(t, &at, x);
        }
    }
}
SOLVER_KERNEL(pose)

/* Gives walls 0, and fixed cells their values, or with FROM_ZERO 0 too. */
INLINE void run_impose(const team *t)
{
    const layout cells = t->given->cells;
    FOR_EACH_ROW (mine, t, t->given->tiles, cells, 1) {
        FOR_EACH_X (x, mine) {
            const i64 index = (i64)mine.this_row * cells.pitch + x;
            const int kind = kinds_of(t)[index];
            if (!(kind & CELL_FREE))
                write_number(operand_of(t, DOMAIN_VECTOR), index,
                             kind & CELL_FIXED && !has_flag(t, FROM_ZERO) ? value_at(t, index) : 0);
        }
    }
}
SOLVER_KERNEL(impose)
