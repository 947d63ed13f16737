/* The problems that the Poisson workloads solve, and a check of a solution. */
#ifndef BENCH_SCENE_H
#define BENCH_SCENE_H

#include "workloads.h"

/* Host arrays with an element for each cell. */
typedef struct scene {
    const workload *work;
    size_t count;
    stencl_border border;
    double *f;
    uint8_t *conductivity; /* 0 or 1, as are the next two */
    uint8_t *fixed;
    uint8_t *values;
} scene;

/* False if there is no memory. Free it either way. */
bool scene_create(const workload *work, scene *made);
void scene_free(scene *s);

/* Worked out here, so that the solver does not judge its own result. */
double scene_residual(const scene *s, const double *u);

#endif
