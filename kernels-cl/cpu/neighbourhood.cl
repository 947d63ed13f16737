/* What point() can ask about a vector of points in a tile. */
#pragma once

#include "common/arithmetic.cl"
#include "cpu/tile.cl"

typedef struct neighbourhood {
    const kernel_job *job;
    const tile *t;
    const current_row *r;
    i64 x; /* in numbers */
} neighbourhood;

INLINE value read_at(const neighbourhood *n, int input, int z, int y, int x)
{
    SCRATCH const real *row = input_row(n->t, input, n->r->z + z, n->r->y);
    return LOAD_VECTOR(REAL, row + n->x + y * LAYOUT(n->t)->pitch + x * FORM.channels);
}

INLINE value sum_at(const neighbourhood *n, int input, int kind)
{
    return LOAD_VECTOR(REAL,
                       sum_row(n->job, n->t, input, kind, n->r->index, n->r->z, n->r->y) + n->x);
}

INLINE value place_at(const neighbourhood *n, int axis)
{
    if (axis == AXIS_X)
        return LOAD_VECTOR(REAL, scratch_row(n->t, LAYOUT(n->t)->place) + n->x);
    return place_on(n->job, axis, axis == AXIS_Z ? n->t->z + n->r->z : n->t->y + n->r->y);
}
