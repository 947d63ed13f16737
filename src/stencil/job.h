/* A job: the arrays of one run. */
#ifndef STENCIL_JOB_H
#define STENCIL_JOB_H

#include "runtime/view.h"
#include "stencil/spec.h"

/* Where a run's reductions gather, over all the parts that it is cut into. */
typedef struct job_totals {
    int count;
    bool has_started;
    view places[MAX_ARRAYS]; /* single elements of device memory */
} job_totals;

/* A stencil knows only the order of the components, so any grouping of them into arrays will do. */
typedef struct job {
    /* Only an input that is read off centre has the grid's neighbours. */
    grid points;
    int input_count;
    int output_count;
    view arrays[MAX_ARRAYS]; /* inputs, then outputs */
    job_totals *totals;      /* NULL without reductions */
    const double *scalars;   /* the values of the stencil's run-time scalars */
} job;

typedef struct field_place {
    int array;
    int component;
} field_place;

static inline int job_array_count(const job *work)
{
    return work->input_count + work->output_count;
}

/* Where component number `index` is, counting on from the array `first`. */
field_place job_find_field(const job *work, int first, int index);

/* Whether its types call for float64 arithmetic. */
bool job_is_float64(const job *work);

/* Narrows the job to `count` points from `start` on one axis. The rest become real neighbours. */
void job_narrow(job *work, int axis, int64_t start, int64_t count);

/* Makes each planar component an array of its own, if there is room for them all. */
void job_split_planes(job *work);

#endif
