/* The kernels' own text, as C. The build defines FLOAT64, LANES and KERNEL_LIST. */
#include "backend/host/kernels.h"

#if defined(__MINGW64__) && defined(__x86_64__) && !(defined(__FMA__) && defined(__OPTIMIZE__))
#include "backend/host/exact_fma.h"
#define FLOAT_FMA _Generic((real)0, float : exact_fma_32, double : exact_fma_64)
#endif
#include "prelude/host.h"

#include "cpu/bytecode.h"

#include "cpu/interpreted.cl"
#include "cpu/tasks.cl"

const host_kernel KERNEL_LIST[] = {
    {"rows", rows},
#ifndef INT16
    {"join_partials", join_partials},
#endif
    {NULL, NULL},
};
