/* An operator: a stencil, and how callers' arrays map to its inputs and outputs. */
#ifndef OPS_OPERATOR_H
#define OPS_OPERATOR_H

#include "ops/workload.h"

typedef struct repetition {
    int count;
    stencl_dtype dtype;
    bool has_totals;
} repetition;

/* An array's worth of memory, on the device or else in the host. */
typedef struct spare_memory {
    stencl_buffer *buffer;
    void *data;
    size_t size;
} spare_memory;

/* Leaves it empty. */
void spare_release(spare_memory *spare);

struct stencl_operator {
    stencl_context *context;
    int ndim;
    stencl_layout layout;
    int input_count;
    int output_count; /* of ordinary arrays */
    int total_count;  /* of the reductions that follow them */
    /* For the inputs and then the outputs, the length of the extra axis; 0 where there is none. */
    int components[MAX_ARRAYS];
    bool is_point_function;
    stencil stencil;
    workload load;
    /* The operators that are several steps of it, and which this one is. See pipeline/repeat.h. */
    stencl_operator *repeated;
    repetition repeats;
    spare_memory spares[MAX_ARRAYS]; /* that its latest run of steps had between them */
};

/* The fields in `count` of its arrays from `first`, where each component is one. */
static inline int operator_count_fields(const stencl_operator *op, int first, int count)
{
    int fields = 0;
    for (int array = first; array < first + count; array++)
        fields += op->components[array] > 0 ? op->components[array] : 1;
    return fields;
}

/* `fill` gets a zeroed operator that has its context and `ndim`, and finishes its stencil. */
stencl_status operator_make(stencl_context *context, int ndim,
                            stencl_status (*fill)(stencl_operator *op, void *data), void *data,
                            stencl_operator **op);

/* The groups of options that not every operator takes. */
enum {
    TAKES_SPACING = 1 << 0,
    TAKES_SCHEME = 1 << 1,
    TAKES_ACCURACY = 1 << 2,
    TAKES_SIGMA = 1 << 3,
    TAKES_SOBEL = 1 << 4,
    TAKES_RESULT = 1 << 5,
    TAKES_LAYOUT = 1 << 6,
    TAKES_ORDER = 1 << 7,
    TAKES_VECTOR = 1 << 8, /* what only a gradient's results have: norm and directions */
    TAKES_RHO = 1 << 9,
    TAKES_FRANGI = 1 << 10,
    TAKES_MISSING = 1 << 11,
};

/* Options once checked, with their lists and defaults filled in. */
typedef struct settings {
    const char *name; /* of the operator */
    stencl_options given;
    int axis_count;
    int axes[STENCIL_AXES];
    stencl_border borders[STENCIL_AXES];
    double spacing[STENCIL_AXES];
    double sigma[STENCIL_AXES];
    double rho[STENCIL_AXES];
    offsets order;
    int accuracy;
    bool smooths; /* some sigma is not 0 */
    bool skips;   /* missing points */
} settings;

/* One kind of operator. `build` appends stages to the stencil, whose axes and borders are set. The
 * operator starts with one plain input and one plain output. */
typedef struct operator_kind {
    const char *name;
    unsigned takes;
    stencl_status (*build)(stencl_operator *op, const settings *chosen, const void *data);
} operator_kind;

stencl_status settings_read(const operator_kind *kind, int ndim, const stencl_options *options,
                            settings *chosen);

/* Appends a stage whose input 0 is the operator's first, with the options' border value. */
stencl_status add_main_stage(stencl_operator *op, const settings *chosen, spec **added);

/* Fills a zeroed operator. It also applies scale, offset, max and threshold to the outputs that
 * `build` made. */
stencl_status operator_build(const operator_kind *kind, const void *data, const settings *chosen,
                             stencl_operator *op);

stencl_status operator_create(const operator_kind *kind, const void *data, stencl_context *context,
                              int ndim, const stencl_options *options, stencl_operator **op);

/* Checks the caller's arrays and makes a job of them. With `in_memory` false it looks only at their
 * types and shapes, and the views have no memory. */
stencl_status operator_bind(const stencl_operator *op, const stencl_array *inputs,
                            const stencl_array *outputs, const double *scalars, bool in_memory,
                            job *work);

/* The same in memory, but it is left to the caller to see that the arrays do not overlap. */
stencl_status operator_bind_overlapping(const stencl_operator *op, const stencl_array *inputs,
                                        const stencl_array *outputs, const double *scalars,
                                        job *work);

#endif
