/* A filter workload, made ready to run. */
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#include "workloads.h"

typedef enum placement {
    PLACE_AT_DEVICE, /* where the device works: host memory for a CPU, else buffers */
    PLACE_IN_HOST,
} placement;

typedef struct job {
    rig *bench;
    const workload *work;
    filter filter;
    stencl_array kernel; /* of a correlate; `filter` points to it */
    stencl_operator *op;
    stencl_array input;
    stencl_array output; /* several results have planar components, and follow each other in it */
    size_t input_size;
    size_t output_size;
} job;

stencl_status create_filter(stencl_context *context, const filter *f, stencl_operator **op);

/* What to do with a job; it may point the arrays at other memory that holds the same input. */
typedef bool job_use(job *task, outcome *result);

/* Prepares a job on the rig's memory, which may move. Release it in any case. */
bool job_prepare(job *task, rig *bench, const workload *work, placement place, outcome *result);

/* Gives each result of `grid` points its part of the memory that `whole` starts. */
void job_split_output(const job *task, const stencl_array *whole, const int64_t *grid,
                      stencl_array parts[MAX_RESULTS]);

void job_release(job *task);

/* Prepares the job, hands it to `use`, and releases it. */
bool with_job(rig *bench, const workload *work, placement place, job_use *use, outcome *result);

/* Runs the job once. It fits timed_work. */
bool job_run(void *task, outcome *result);

/* The same, then waits for the device. */
bool job_run_and_wait(void *task, outcome *result);

#endif
