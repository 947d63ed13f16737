/* The filters made of tensors, and those that skip missing points. */
#include "workloads.h"

#include <stdio.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define VOLUME .rank = 3, .shape = {512, 512, 512}, .cpu_edge = 256
#define IMAGE .rank = 2, .shape = {8192, 8192}
#define FILTER(KIND, ...) .filter = {.kind = FILTER_##KIND, .options = {__VA_ARGS__}}

enum {
    EIGENSYSTEM = STENCL_RESULT_EIGENVALUES | STENCL_RESULT_EIGENVECTOR_0 |
                  STENCL_RESULT_EIGENVECTOR_1 | STENCL_RESULT_EIGENVECTOR_2
};

static const double scales[] = {1, 5.0 / 3, 7.0 / 3, 3};

static const workload tensors[] = {
    {"hessian3", VOLUME, FILTER(HESSIAN, .sigma = 2, .result = STENCL_RESULT_EIGENVALUES)},
    {"structure3", VOLUME, FILTER(STRUCTURE_TENSOR, .sigma = 1, .rho = 2, .result = EIGENSYSTEM)},
    {"frangi3", VOLUME,
     FILTER(FRANGI, .scales = scales, .scale_count = COUNT(scales), .gamma = 0.05,
            .result = STENCL_RESULT_RESPONSE)},
};

/* Each runs as it is, and then skipping. No kernel branches on a hole, so the input needs none. */
static const workload skipping[] = {
    {"blur", IMAGE, FILTER(GAUSSIAN, .sigma = 2)},
    {"gradient", IMAGE, FILTER(GRADIENT, .result = STENCL_RESULT_COMPONENTS)},
    {"gauss-grad", IMAGE, FILTER(GRADIENT, .sigma = 2, .result = STENCL_RESULT_MAGNITUDE)},
    {"sobel", IMAGE, FILTER(SOBEL, .result = STENCL_RESULT_MAGNITUDE)},
    {"laplacian", IMAGE, FILTER(LAPLACIAN, .accuracy = 2)},
};

static workload renamed(workload work, const char *prefix)
{
    const workload base = work;
    (void)snprintf(work.name, sizeof work.name, "%s-%.15s", prefix, base.name);
    return work;
}

int add_tensor_workloads(workload list[MAX_WORKLOADS], int count)
{
    for (int i = 0; i < COUNT(tensors); i++)
        append_workload(list, &count, tensors[i], "tensor", measure_with_first_call);
    for (int i = 0; i < COUNT(tensors); i++)
        append_workload(list, &count, renamed(tensors[i], "memory"), "tensor-memory",
                        measure_resident_growth)
            ->audience = FOR_CPU;
    for (int i = 0; i < COUNT(skipping); i++) {
        workload skips = renamed(skipping[i], "skip");
        skips.filter.options.missing = STENCL_MISSING_SKIP;
        skips.baseline = append_workload(list, &count, renamed(skipping[i], "spread"), "missing",
                                         measure_throughput);
        append_workload(list, &count, skips, "missing", measure_throughput);
    }
    return count;
}
