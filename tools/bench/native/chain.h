/* Operators that feed each other, made ready to run both fused and as separate calls. */
#ifndef BENCH_CHAIN_H
#define BENCH_CHAIN_H

#include "workloads.h"

enum { MAX_CHAIN_STAGES = 3, MAX_CHAIN_ARRAYS = 4 };

typedef struct chain_stage {
    const char *inputs; /* names, as a pipeline takes them */
    const char *outputs;
    const char *source; /* of a point function of radius 1, which may use the scalar `dt` */
    filter filter;      /* or else */
} chain_stage;

struct chain {
    const char *inputs;
    const char *outputs;
    double dt;
    chain_stage stages[MAX_CHAIN_STAGES]; /* in the order in which they can run */
};

typedef struct named_array {
    char name[16];
    stencl_array array;
    stencl_array other; /* of an output: separate steps go back and forth between the two */
} named_array;

typedef struct chain_job {
    rig *bench;
    const workload *work;
    int stage_count;
    stencl_operator *stages[MAX_CHAIN_STAGES];
    stencl_operator *fused;
    int input_count;
    int output_count;
    stencl_array inputs[MAX_CHAIN_ARRAYS];
    stencl_array outputs[MAX_CHAIN_ARRAYS];
    int array_count; /* the inputs, the outputs, then what lies between stages */
    named_array arrays[(2 + MAX_CHAIN_STAGES) * MAX_CHAIN_ARRAYS];
    size_t array_size;
} chain_job;

/* Release it in any case. The inputs are random numbers from 0 to 1/2. */
bool chain_prepare(chain_job *task, rig *bench, const workload *work, outcome *result);
void chain_release(chain_job *task);

/* Both fill the outputs, and fit timed_work. */
bool chain_run_fused(void *task, outcome *result);
bool chain_run_separately(void *task, outcome *result);

#endif
