/* Chains of operators, and one operator run many times. Both give exactly what the separate calls
 * give, and are faster, since what lies between two stages is mostly never stored. */
#ifndef STENCL_PIPELINE_H
#define STENCL_PIPELINE_H

#include <stencl/operator.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One use of an operator. Each list has a name for each of its arrays or scalars, with commas
 * between. `g[1]` is one component of an array that has several, and the input `(y, x)` is an array
 * with those two as its components. */
typedef struct stencl_stage {
    size_t struct_size;
    const stencl_operator *op;
    const char *inputs;
    const char *outputs; /* its sums, minima and maxima too */
    const char *scalars; /* of the pipeline's own; NULL if it takes none */
    int64_t dtype;       /* a stencl_dtype that its outputs are stored in; 0 for the default */
} stencl_stage;

/* Stages in any order, joined by their names:
 *
 *     const stencl_stage stages[] = {STENCL_STAGE(blur, "image", "smooth"),
 *                                    STENCL_STAGE(sobel, "smooth", "edges")};
 *     STENCL_PIPELINE(.inputs = "image", .outputs = "edges", .stages = stages, .stage_count = 2)
 *
 * The lists are in the order in which stencl_run() takes arrays and values. Sums, minima and maxima
 * come last among the outputs, and no stage can read one. */
typedef struct stencl_pipeline {
    size_t struct_size;
    const char *inputs;
    const char *outputs;
    const char *scalars; /* may be NULL */
    const stencl_stage *stages;
    size_t stage_count;
} stencl_pipeline;

#define STENCL_STAGE(operator_, inputs_, ...)                                                      \
    {                                                                                              \
        .struct_size = sizeof(stencl_stage), .op = (operator_), .inputs = (inputs_),               \
        .outputs = __VA_ARGS__                                                                     \
    }
#define STENCL_PIPELINE(...)                                                                       \
    (&(const stencl_pipeline){.struct_size = sizeof(stencl_pipeline), __VA_ARGS__})

/* Makes an operator like any other. It copies what it needs, so the stages' own may be released. */
STENCL_API stencl_status stencl_pipeline_create(stencl_context *context,
                                                const stencl_pipeline *pipeline,
                                                stencl_operator **op);

/* Runs an operator `steps` times. Output i becomes input i of the next step, and further inputs
 * stay as they are. Inputs are left alone, unless they are the very arrays that the outputs are.
 * Sums, minima and maxima are those of the last step. Without them, 0 steps copy.
 *
 * Between steps it takes as much memory again as the outputs have. The operator keeps that for
 * its next run, unless it is over 1 GiB of host memory. */
STENCL_API stencl_status stencl_run_steps(stencl_operator *op, const stencl_array *inputs,
                                          const stencl_array *outputs, const double *scalars,
                                          int64_t steps);

/* Counts the launches that an operator's stages are cut into for these arrays, whose memory is not
 * looked at. If `text` is not NULL, it gets a line for each, cut short to `size` bytes. */
STENCL_API stencl_status stencl_operator_launches(stencl_operator *op, const stencl_array *inputs,
                                                  const stencl_array *outputs, int *count,
                                                  char *text, size_t size);

#ifdef __cplusplus
}
#endif

#endif
