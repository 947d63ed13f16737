/* An input after some steps of an operator. It stays in memory if --max-memory allows, and
 * otherwise goes back and forth between two scratch files beside the output. */
#ifndef CLI_STEPS_H
#define CLI_STEPS_H

#include "input.h"
#include "os.h"
#include "sink.h"
#include "slabs.h"

#include <stencl/operator.h>

/* With only the first three fields set, it is the input itself. */
typedef struct stepped_input {
    const task *job;
    input_file *input;
    stencl_array array; /* the type and shape of what steps_read() gives; its data, if it is held */
    int file_passes;
    system_file files[2];
} stepped_input;

typedef struct step {
    stencl_operator *op; /* of one input and one output, and perhaps sums, minima and maxima */
    const double *scalars;
    stencl_dtype dtype; /* that each step's result is stored in */
} step;

/* Takes `count` steps, as the survey of `output`. */
outcome steps_take(stepped_input *state, const step *one, int count, sink *output);

outcome steps_read(stepped_input *state, element_range range, void *slab);

/* Also that of the input's buffers. */
uint64_t steps_memory(const stepped_input *state);

void steps_free(stepped_input *state);

#endif
