/* The rows of a Gaussian and of its first two derivatives. */
#ifndef OPS_FILTERS_BELL_H
#define OPS_FILTERS_BELL_H

#include "ops/filters/partials.h"

/* Rows for each axis. Free them even after a failure. */
typedef struct bell {
    axis_rows rows[STENCIL_AXES];
} bell;

stencl_status bell_make(bell *made, const settings *chosen, const char *option,
                        const double *sigmas);
void bell_free(bell *made);

#endif
