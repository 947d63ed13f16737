/* Queues one group of a stencil: finds its program, and launches it over its job. */
#ifndef STENCIL_LAUNCH_H
#define STENCIL_LAUNCH_H

#include "stencil/variant.h"

stencl_status launch_group(stencl_context *context, const grouping *planned, const group *g,
                           const group_job *bound);

#endif
