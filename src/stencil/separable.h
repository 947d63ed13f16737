/* Runs a stencil that has a pass for each axis. It goes box by box, so the results between passes
 * take a bounded amount of memory. */
#ifndef STENCIL_SEPARABLE_H
#define STENCIL_SEPARABLE_H

#include "stencil/stencil.h"

stencl_status separable_run(stencl_context *context, stencil *st, const job *work);

#endif
