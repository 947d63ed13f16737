/* The kernels that are compiled with the library, once for each precision and instruction set. */
#ifndef BACKEND_HOST_KERNELS_H
#define BACKEND_HOST_KERNELS_H

#include <stdint.h>

/* One launch, whose groups each have a single work-item. */
typedef struct host_call {
    const void *data; /* the program's */
    char *const *buffers;
    const void *arguments;
    uint32_t group_count;
} host_call;

typedef struct host_kernel {
    const char *name; /* NULL ends a list */
    void (*run)(const host_call *call, uint32_t group);
} host_kernel;

/* In bytes. Tests lower it before making a context, to run the kernels of older CPUs. */
extern int host_vector_limit;

extern const host_kernel host_kernels_baseline_32[], host_kernels_baseline_64[],
    host_kernels_baseline_16[];
extern const host_kernel host_kernels_avx2_32[], host_kernels_avx2_64[], host_kernels_avx2_16[];
extern const host_kernel host_kernels_avx512_32[], host_kernels_avx512_64[],
    host_kernels_avx512_16[];
extern const host_kernel solver_kernels_baseline_32[], solver_kernels_baseline_64[];
extern const host_kernel solver_kernels_avx2_32[], solver_kernels_avx2_64[];
extern const host_kernel solver_kernels_avx512_32[], solver_kernels_avx512_64[];

#endif
