/* A variant: a spec with its types, layout and schedule settled. Each is one program. */
#ifndef STENCIL_VARIANT_H
#define STENCIL_VARIANT_H

#include "runtime/programs.h"
#include "stencil/frame.h"

/* The points that one GPU thread owns. All 0 where a program lacks that kernel. */
typedef struct block_shape {
    int on[STENCIL_AXES];
} block_shape;

/* Ints alone, since its bytes are the key to the program. */
typedef struct variant {
    int float64;
    int int16;          /* arithmetic, where that is exact; see ranges.h */
    int lanes;          /* of the row kernel's vectors; 0 for the GPU kernels */
    block_shape loose;  /* moved an element at a time */
    block_shape packed; /* moved a packet at a time */
    kernel_form form;
} variant;

/* The kernels of a program, in order. It has the first, and those of the rest that it can use. */
typedef enum kernel_role {
    KERNEL_GENERAL, /* rows or points */
    KERNEL_LOOSE,
    KERNEL_PACKED,
    KERNEL_ADD_PARTIALS,
    KERNEL_ROLE_COUNT
} kernel_role;

/* Finds the variant's program in the context, or builds it. */
stencl_status variant_program(stencl_context *context, const spec *pass, const variant *chosen,
                              cached_program **found);

/* The type that an output's results are rounded and saturated to; a float type for none. */
int variant_fitted_type(const variant *chosen, int output);

bool variant_has(const variant *chosen, kernel_role role);

/* The index in its program of a kernel that the variant has. */
int variant_kernel(const variant *chosen, kernel_role role);

#endif
