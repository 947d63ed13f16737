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

/* How many seeds to try: more on the host back end, and STENCL_TEST_SEEDS if that is set. */
int seed_count(stencl_context *context, int with_compiler);

/* 0, or STENCL_TEST_FIRST_SEED. */
int first_seed(void);

stencl_context *open_host(void);

#endif
