/* The list of what the benchmark measures. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include "filter.h"
#include "rig.h"

enum { MAX_WORKLOADS = 192 };

typedef enum audience { FOR_ANY_DEVICE, FOR_CPU, FOR_GPU } audience;

/* What a Poisson workload solves on. */
typedef enum scene_kind { SCENE_BOX, SCENE_PERIODIC_BOX, SCENE_BALL, SCENE_PORES } scene_kind;

typedef struct workload workload;
typedef struct chain chain;

typedef bool measurement(rig *bench, const workload *work, outcome *result);

struct workload {
    char name[32];
    const char *group;
    measurement *measure;
    audience audience;
    const workload *baseline; /* the workload whose rate this one should keep, if any */

    int rank;
    int64_t shape[3];
    int64_t cpu_edge; /* of every axis on a CPU, where `shape` would take too long; or 0 */
    int channels;     /* interleaved, and not filtered; 0 for no such axis */
    int shift;        /* elements by which both arrays miss their alignment */
    stencl_dtype input_dtype;
    stencl_dtype output_dtype;
    filter filter;
    int kernel_size; /* of a correlate, on every axis; the job makes up its weights */
    const stencl_point_function *function; /* runs in place of `filter`, which it equals */
    scene_kind scene;
    const chain *chain; /* its stages take the border of `filter`, unless they have their own */
    int steps;
};

/* Returns the number of workloads. `quick` makes them tiny. */
int list_workloads(workload list[MAX_WORKLOADS], bool quick);

/* Adds the wide filters, the narrow arrays and the sweeps to `count` workloads. Returns the total.
 */
int add_wide_workloads(workload list[MAX_WORKLOADS], int count);

/* The same for the Hessian, the structure tensor, Frangi's filter and the filters that skip. */
int add_tensor_workloads(workload list[MAX_WORKLOADS], int count);

/* The same for pipelines, steps and sums. */
int add_fused_workloads(workload list[MAX_WORKLOADS], int count);

/* Appends a workload of float32, and gives its place. */
workload *append_workload(workload *list, int *count, workload work, const char *group,
                          measurement *measure);

/* Makes the workload tiny, but keeps its sizes odd or even. */
void shrink_workload(workload *work);

/* For measure_with_first_call(). Drivers read these settings once, so call it before any starts. */
void disable_driver_caches(void);

measurement measure_throughput;
measurement measure_with_first_call;
measurement measure_resident_growth;
measurement measure_small_call;
measurement measure_enqueue;
measurement measure_frame;
measurement measure_pinned_transfer;
measurement measure_ordinary_transfer;
measurement measure_poisson;
measurement measure_fusion;
measurement measure_sum;

#endif
