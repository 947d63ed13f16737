/* The operator of `apply`, from --source and --set, and the numbers that it reduces to. */
#ifndef CLI_APPLY_H
#define CLI_APPLY_H

#include "commands.h"

#include <stencl/operator.h>

enum { MAX_NAMES = 12 };

typedef struct name_list {
    int count;
    char names[MAX_NAMES][101];
} name_list;

/* All zero has no source. */
typedef struct point_source {
    char *text;
    name_list scalars;
    double values[MAX_NAMES];
    name_list totals; /* the sums, then the minima, then the maxima */
} point_source;

/* Free it whatever the outcome. */
outcome apply_read_source(const arguments *args, point_source *source);
void apply_free_source(point_source *source);

outcome apply_create_operator(const task *job, const point_source *source, int ndim,
                              const stencl_options *options, stencl_operator **op);

void apply_print_totals(const task *job, const point_source *source, const double *totals);

#endif
