/* The operator that the solver inverts: a box's Laplacian, or div(k grad u) - c u on a domain. */
#pragma once

#include "solve/team.cl"

/* A cell's neighbour on one axis. Beyond a constant border it is the cell itself, and outside. */
typedef struct neighbour {
    int position;
    bool is_outside;
} neighbour;

INLINE neighbour neighbour_at(layout cells, int axis, int position)
{
    const int last = cells.size[axis] - 1;
    const bool is_beyond = position < 0 || position > last;
    const bool takes_first = (position < 0) != (cells.border[axis] == BORDER_WRAP);
    const neighbour found = {!is_beyond    ? position
                             : takes_first ? 0
                                           : last,
                             is_beyond && cells.border[axis] == BORDER_CONSTANT};
    return found;
}

INLINE i64 row_start(layout cells, int z, int y)
{
    return WIDE_PRODUCT(z * cells.size[AXIS_Y] + y, cells.pitch);
}

/* A row, and those on each side of it along z and y. */
typedef struct row {
    int position[2];
    i64 start;
    i64 beside[2][2];
    bool is_outside[2][2];
    bool is_on_border; /* if any is */
} row;

INLINE row find_row(layout cells, u32 number)
{
    const int z = HAS_DEPTH(cells) ? (int)(number / (u32)cells.size[AXIS_Y]) : 0;
    const int y = (int)number - z * cells.size[AXIS_Y];
    row found;
    found.position[AXIS_Z] = z;
    found.position[AXIS_Y] = y;
    found.start = row_start(cells, z, y);
    found.is_on_border = false;
    FOR_EACH (side, 0, 2) {
        const neighbour along_z = neighbour_at(cells, AXIS_Z, z + 2 * side - 1);
        const neighbour along_y = neighbour_at(cells, AXIS_Y, y + 2 * side - 1);
        found.beside[AXIS_Z][side] = row_start(cells, along_z.position, y);
        found.beside[AXIS_Y][side] = row_start(cells, z, along_y.position);
        found.is_outside[AXIS_Z][side] = along_z.is_outside;
        found.is_outside[AXIS_Y][side] = along_y.is_outside;
        found.is_on_border = found.is_on_border || along_z.is_outside || along_y.is_outside;
    }
    return found;
}

/* What comes before each lane. */
INLINE pack lanes_before(real before, pack middle)
{
    return shuffled(repeated(before), middle, LANES - 1, 1, 2);
}

/* What comes after each lane, where the row has `left` cells from the first lane on. */
INLINE pack lanes_after(pack middle, real after, int left)
{
    const pack moved = shuffled(middle, repeated(after), 1, 1, 2);
    return RARELY(left < LANES) ? first_lanes(moved, left - 1, after) : moved;
}

/* A pack, and its neighbours in the row. */
typedef struct stretch {
    pack before, middle, after;
} stretch;

INLINE stretch read_stretch(operand from, layout cells, i64 start, place at, real outside)
{
    stretch found;
    found.middle = read_pack(from, start + at.x);
    if (at.is_inner) {
        found.before = read_pack(from, start + at.x - 1);
        found.after = read_pack(from, start + at.x + 1);
        return found;
    }
    const neighbour low = neighbour_at(cells, AXIS_X, at.x - 1);
    const neighbour high = neighbour_at(cells, AXIS_X, at.x + LANES);
    const real before = read_number(from, start + low.position);
    const real after = read_number(from, start + high.position);
    found.before = lanes_before(low.is_outside ? outside : before, found.middle);
    found.after =
        lanes_after(found.middle, high.is_outside ? outside : after, cells.size[AXIS_X] - at.x);
    return found;
}

typedef struct star {
    pack centre;
    pack arms[STENCIL_AXES][2];
} star;

#define FOR_EACH_ARM(axis, side, end_axis, cells)                                                  \
    FOR_EACH (axis, 0, end_axis)                                                                   \
        FOR_EACH (side, 0, 2)                                                                      \
            if (axis != AXIS_Z || HAS_DEPTH(cells))

INLINE star read_star_as(operand from, layout cells, const row *at, place here, real outside)
{
    const stretch own = read_stretch(from, cells, at->start, here, outside);
    star found;
    found.centre = found.arms[AXIS_Z][0] = found.arms[AXIS_Z][1] = own.middle;
    FOR_EACH_ARM (axis, side, AXIS_X, cells) {
        found.arms[axis][side] = read_pack(from, at->beside[axis][side] + here.x);
        if (!here.is_inner && RARELY(at->is_outside[axis][side]))
            found.arms[axis][side] = repeated(outside);
    }
    found.arms[AXIS_X][0] = own.before;
    found.arms[AXIS_X][1] = own.after;
    return found;
}

/* One test of the type serves all the loads, so that a GPU has them in flight together. */
INLINE star read_star(operand from, layout cells, const row *at, place here, real outside)
{
    const operand narrow = {from.bytes, true}, wide = {from.bytes, false};
    return from.is_narrow ? read_star_as(narrow, cells, at, here, outside)
                          : read_star_as(wide, cells, at, here, outside);
}

/* The operator on one level. */
typedef struct medium {
    bool is_domain;
    layout cells;
    real weights[STENCIL_AXES];
    operand faces[STENCIL_AXES];
    operand leak;
} medium;

/* A domain's borders are all in its conductances, so every axis can be taken to wrap. */
INLINE medium medium_of(const team *t, layout cells, i64 start, u64 z_weight, u64 y_weight,
                        u64 x_weight)
{
    medium made;
    made.is_domain = IS_ON_DOMAIN(t);
    made.cells = cells;
    made.weights[AXIS_Z] = REAL_FROM_BITS(z_weight);
    made.weights[AXIS_Y] = REAL_FROM_BITS(y_weight);
    made.weights[AXIS_X] = REAL_FROM_BITS(x_weight);
    start = made.is_domain ? start : 0;
    made.leak = as_operand(reals_of(t, SLOT_LEAK) + start);
    FOR_EACH (axis, 0, STENCIL_AXES) {
        made.faces[axis] = as_operand(reals_of(t, SLOT_FACES + axis) + start);
        made.cells.border[axis] = made.is_domain ? (u8)BORDER_WRAP : cells.border[axis];
    }
    return made;
}

INLINE medium finest_medium(const team *t)
{
    const solver_arguments *given = t->given;
    return medium_of(t, given->cells, 0, given->weights[0], given->weights[1], given->weights[2]);
}

/* The conductance along each arm, with the leak as its centre. */
INLINE star read_conductances(const medium *m, const row *at, place here)
{
    const stretch own = read_stretch(m->faces[AXIS_X], m->cells, at->start, here, 0);
    star found;
    found.centre = read_pack(m->leak, at->start + here.x);
    found.arms[AXIS_Z][0] = found.arms[AXIS_Z][1] = repeated(0);
    FOR_EACH_ARM (axis, side, AXIS_X, m->cells)
        found.arms[axis][side] =
            read_pack(m->faces[axis], (side == 0 ? at->start : at->beside[axis][1]) + here.x);
    found.arms[AXIS_X][0] = own.middle;
    found.arms[AXIS_X][1] = own.after;
    return found;
}

/* Here and below, differences from the centre come first, since they are exact for a smooth field.
 * Rounding a sum of the neighbours would add noise as large as the field's own last bit, which a
 * solve then magnifies. */
INLINE pack inflow(layout cells, const star *conductances, const star *u)
{
    pack total = repeated(0);
    FOR_EACH (axis, 0, STENCIL_AXES)
        if (axis != AXIS_Z || HAS_DEPTH(cells))
            total = total + (conductances->arms[axis][0] * (u->arms[axis][0] - u->centre) +
                             conductances->arms[axis][1] * (u->arms[axis][1] - u->centre));
    return total - conductances->centre * u->centre;
}

INLINE pack bend(const medium *m, const star *u, int axis)
{
    return m->weights[axis] * ((u->arms[axis][0] - u->centre) + (u->arms[axis][1] - u->centre));
}

INLINE pack operator_of(const medium *m, const row *at, place here, const star *u)
{
    if (m->is_domain) {
        const star conductances = read_conductances(m, at, here);
        return inflow(m->cells, &conductances, u);
    }
    const pack in_plane = bend(m, u, AXIS_Y) + bend(m, u, AXIS_X);
    return HAS_DEPTH(m->cells) ? in_plane + bend(m, u, AXIS_Z) : in_plane;
}
