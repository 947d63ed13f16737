/* What point() can ask about a vector of points in a tile. */
#pragma once

#include "common/arithmetic.cl"
#include "cpu/tile.cl"

typedef struct neighbourhood {
    const kernel_job *job;
    const tile *t;
    int stage;
    int z, y; /* of the bundle */
    int row;  /* in the bundle */
    i64 x;    /* in numbers */
} neighbourhood;

INLINE value read_at(const neighbourhood *n, int input, int z, int y, int x)
{
    SCRATCH const real *row =
        input_row(n->t, input, n->z + row_offset(n->job, n->stage, AXIS_Z, n->row) + z, n->y);
    y += row_offset(n->job, n->stage, AXIS_Y, n->row);
    return LOAD_VECTOR(REAL, row + n->x + y * LAYOUT(n->t)->pitch + x * FORM.channels);
}

INLINE value sum_at(const neighbourhood *n, int input, int kind)
{
    return LOAD_VECTOR(REAL, sum_rows(n->job, n->t, n->stage, input, kind) +
                                 n->row * LAYOUT(n->t)->pitch + n->x);
}

INLINE value place_at(const neighbourhood *n, int axis)
{
    if (axis == AXIS_X)
        return LOAD_VECTOR(REAL, scratch_row(n->t, LAYOUT(n->t)->place) + n->x);
    const i64 first = axis == AXIS_Z ? n->t->z + n->z : n->t->y + n->y;
    return place_on(n->job, axis, first + row_offset(n->job, n->stage, axis, n->row));
}
