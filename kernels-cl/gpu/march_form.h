/* When the marching kernel does what. The library includes this too. Planes are counted from the
 * one that the last stage computes in the same turn. */
#pragma once

#include "common/interface.h"

typedef struct window_form {
    int radius[STENCIL_AXES];
    int front;  /* the plane that comes in */
    int centre; /* the index of its stage's plane, where the oldest has 0 */
    int depth;
    /* The index of the plane that gets its halo from the threads around, or NONE. They gave it a
     * turn before, so it is never the newest. */
    int haloed;
    int first_cell; /* of the exchange */
    int has_halo;   /* its array is read beyond the region */
} window_form;

typedef struct march_form {
    int leads[MAX_GROUP_STAGES]; /* the plane that each stage computes */
    window_form windows[MAX_FIELDS];
} march_form;
