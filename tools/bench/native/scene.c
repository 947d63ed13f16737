/* tools/bench/compare/peers/poisson.py poses the same problems for the peers. */
#include "scene.h"

#include "elements.h"

#include <math.h>
#include <stdlib.h>

/* Grains of this radius, one for so many cells, overlap and leave 45% of a volume as pores. */
enum { GRAIN_RADIUS = 6, CELLS_A_GRAIN = 1156 };

static uint32_t next_random(uint32_t *state)
{
    *state = *state * 1664525 + 1013904223;
    return *state >> 8;
}

static void add_grain(scene *s, const int64_t *centre)
{
    const int64_t *shape = s->work->shape;
    const int64_t box[] = {2 * GRAIN_RADIUS + 1, 2 * GRAIN_RADIUS + 1, 2 * GRAIN_RADIUS + 1};
    position p = {0};
    for (int64_t left = shape_count(3, box); left > 0; left--, position_next(&p, 3, box)) {
        int64_t index = 0;
        int64_t square = 0;
        for (int axis = 0; axis < 3; axis++) {
            const int64_t offset = p.at[axis] - GRAIN_RADIUS;
            index = index * shape[axis] + (centre[axis] + offset + shape[axis]) % shape[axis];
            square += offset * offset;
        }
        if (square <= (int64_t)GRAIN_RADIUS * GRAIN_RADIUS)
            s->conductivity[index] = 0;
    }
}

/* Flow from the first plane, held at 1, to the last, held at 0. */
static void make_pores(scene *s)
{
    const int64_t *shape = s->work->shape;
    uint32_t state = 1;
    for (size_t grain = 0; grain < s->count / CELLS_A_GRAIN; grain++) {
        int64_t centre[3];
        for (int axis = 0; axis < 3; axis++)
            centre[axis] = next_random(&state) * shape[axis] >> 24;
        add_grain(s, centre);
    }
    const size_t plane = s->count / (size_t)shape[0];
    memset(s->fixed, 1, plane);
    memset(s->fixed + s->count - plane, 1, plane);
    memset(s->values, 1, plane);
}

/* A wall in the middle, two fifths of the box across. */
static void make_ball(scene *s)
{
    const workload *work = s->work;
    const int64_t radius = work->shape[0] / 5;
    position p = {0};
    for (size_t index = 0; index < s->count; index++, position_next(&p, work->rank, work->shape)) {
        int64_t square = 0;
        for (int axis = 0; axis < work->rank; axis++)
            square += (p.at[axis] - work->shape[axis] / 2) * (p.at[axis] - work->shape[axis] / 2);
        s->conductivity[index] = square > radius * radius;
    }
}

bool scene_create(const workload *work, scene *made)
{
    const size_t count = (size_t)shape_count(work->rank, work->shape);
    const stencl_border border = work->scene == SCENE_PERIODIC_BOX ? STENCL_BORDER_WRAP
                                 : work->scene == SCENE_PORES      ? STENCL_BORDER_CLAMP
                                                                   : STENCL_BORDER_CONSTANT;
    *made = (scene){work,
                    count,
                    border,
                    calloc(count, sizeof(double)),
                    malloc(count),
                    calloc(count, 1),
                    calloc(count, 1)};
    if (!made->f || !made->conductivity || !made->fixed || !made->values)
        return false;
    memset(made->conductivity, 1, count);
    for (size_t index = 0; index < count && work->scene != SCENE_PORES; index++)
        made->f[index] = work->scene == SCENE_PERIODIC_BOX ? 0 : -1;
    /* A source, and a sink some way off on every axis. */
    if (work->scene == SCENE_PERIODIC_BOX) {
        made->f[0] = -1;
        made->f[count / 3] = 1;
    }
    if (work->scene == SCENE_PORES)
        make_pores(made);
    if (work->scene == SCENE_BALL)
        make_ball(made);
    return true;
}

void scene_free(scene *s)
{
    free(s->f);
    free(s->conductivity);
    free(s->fixed);
    free(s->values);
}

/* What flows into a free cell, with this u and with u = 0 on all the free cells. */
static void add_inflows(const scene *s, const double *u, const position *p, int64_t index,
                        double *inflows)
{
    const int64_t *shape = s->work->shape;
    int64_t step = 1;
    for (int axis = s->work->rank - 1; axis >= 0; step *= shape[axis--]) {
        for (int side = -1; side <= 1; side += 2) {
            const bool is_beyond = p->at[axis] == (side < 0 ? 0 : shape[axis] - 1);
            const int64_t other = index + side * step * (is_beyond ? 1 - shape[axis] : 1);
            if (is_beyond && s->border != STENCL_BORDER_WRAP) {
                inflows[0] -= s->border == STENCL_BORDER_CONSTANT ? u[index] : 0;
            } else if (s->conductivity[other]) {
                inflows[0] += (s->fixed[other] ? s->values[other] : u[other]) - u[index];
                inflows[1] += s->values[other];
            }
        }
    }
}

double scene_residual(const scene *s, const double *u)
{
    double squares[2] = {0, 0};
    position p = {0};
    for (size_t index = 0; index < s->count; index++) {
        double inflows[2] = {-s->f[index], -s->f[index]};
        if (s->conductivity[index] && !s->fixed[index]) {
            add_inflows(s, u, &p, (int64_t)index, inflows);
            squares[0] += inflows[0] * inflows[0];
            squares[1] += inflows[1] * inflows[1];
        }
        position_next(&p, s->work->rank, s->work->shape);
    }
    return sqrt(squares[0] / squares[1]);
}
