/* Seeded random arrays and operators. The same seed gives the same operator on any context. */
#ifndef PIPELINE_SAMPLE_H
#define PIPELINE_SAMPLE_H

#include "support.h"

#include <stdbool.h>

typedef struct dice {
    uint64_t state;
} dice;

int roll(dice *d, int sides);

/* Host memory, with `components` in front unless that is 0. Free its `data`. */
stencl_array new_array(stencl_dtype dtype, int components, int ndim, const int64_t *shape);
void fill_randomly(dice *d, const stencl_array *array);

/* Any NaN is as good as another, and so is either zero. */
void assert_same_values(const stencl_array *found, const stencl_array *wanted, const char *what);

/* Mostly one border for all of a test's operators, since that is what fuses. */
typedef struct border_habit {
    stencl_border usual[3];
    int odds_of_another; /* one in this many */
} border_habit;

border_habit roll_habit(dice *d);
void roll_borders(dice *d, const border_habit *habit, stencl_border *borders);

/* A point function of small radius, whose results stay near its inputs' size. It has one scalar. */
stencl_operator *roll_point_function(dice *d, stencl_context *context, int ndim, int input_count,
                                     int output_count, const border_habit *habit);

void roll_shape(dice *d, int ndim, int64_t *shape);

/* Gives whether any launches were saved. */
typedef bool seed_trial(stencl_context *context, stencl_context *host, uint64_t seed);

/* Fails unless some seed saves a launch, and a small sample stops at the first that does. The host
 * back end takes far more seeds than `with_compiler`. STENCL_TEST_SEEDS sets their number, and
 * STENCL_TEST_FIRST_SEED is added to `first`. */
void try_seeds(stencl_context *context, seed_trial *trial, int first, int with_compiler);

stencl_context *open_host(void);

#endif
