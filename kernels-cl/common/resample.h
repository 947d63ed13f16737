/* What the library and the multigrid's transfer kernels both see. */
#pragma once

#include "common/interface.h"

/* Where the axis is coarsened, fine point i lies between coarse points floor((i - 1) / 2) and the
 * next. It is offset + drift * i of the way along, and a half more if i is even. */
typedef struct resample_axis {
    int fine;
    int coarse;
    int border;
    float offset;
    float drift;
} resample_axis;

typedef struct resample_arguments {
    i64 rows_per_task; /* on a CPU */
    resample_axis axes[STENCIL_AXES];
    float scale; /* of a restriction */
} resample_arguments;
