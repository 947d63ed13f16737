/* A seeded operator, with arrays for it and their result in one piece. */
#ifndef STREAM_TRIAL_H
#define STREAM_TRIAL_H

#include "elements.h"
#include "support.h"

enum { MAX_TRIAL_ARRAYS = 3 };

/* An array, and the memory around and between its elements. */
typedef struct arena {
    stencl_array array;
    char *before_run;
    char *after_run;
    size_t size;
} arena;

typedef struct trial {
    stencl_context *context;
    stencl_operator *op;
    int ndim;
    int components; /* of the input; 0 if it has none */
    stencl_layout layout;
    stencl_dtype dtype;
    bool wraps;
    int array_count;
    arena arenas[MAX_TRIAL_ARRAYS]; /* the input, then the outputs */
    uint64_t operator_seed;
    uint64_t array_seed;
} trial;

typedef enum trial_arrays {
    ARRAYS_DENSE,
    ARRAYS_REGION, /* the input has real neighbours */
    ARRAYS_ANY,    /* permuted, reversed and stepped as well */
} trial_arrays;

/* If so, each new operator or layout costs seconds, and tests try few. */
bool compiles_kernels(const stencl_context *context);

/* Lowers the device's largest buffer for slabs alone: the kernels get their scratch first. */
void limit_buffers(stencl_context *context, uint64_t largest);

void trial_open(trial *t, stencl_context *context, uint64_t seed);
void trial_close(trial *t);

/* Makes new arrays with axes of at most `longest`, and runs the operator on them. */
void trial_prepare(trial *t, trial_arrays kind, int64_t longest, uint64_t seed);

/* Fails unless `bytes` are what the run in one piece left in an arena. */
void trial_check(const trial *t, int index, const char *bytes);

#endif
