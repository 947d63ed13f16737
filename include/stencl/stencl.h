/* stencl: stencil filters and solvers on any CPU or GPU. This header brings in the whole API but
 * for <stencl/opencl.h> and <stencl/cuda.h>, which share objects with the caller's own GPU code.
 *
 * These rules hold for every call:
 *  - A call that can fail returns a status, and stencl_error_message() names the cause. A call
 *    refused for its arguments has written nothing. The library never prints, aborts or exits.
 *  - Every handle may be used from several threads at once, unless its header says otherwise.
 *  - A call that touches host memory is done with it on return. An operator's run on device buffers
 *    alone is queued, in order, and returns at once.
 *  - A struct starts with `struct_size`, which the caller sets to its sizeof. In every other field
 *    zero means the default, and NULL in place of options means all defaults.
 *  - Nothing that an argument points to is kept after the call, other than handles and a solver's
 *    callbacks. */
#ifndef STENCL_STENCL_H
#define STENCL_STENCL_H

#include <stencl/array.h>
#include <stencl/context.h>
#include <stencl/custom.h>
#include <stencl/filter.h>
#include <stencl/operator.h>
#include <stencl/pipeline.h>
#include <stencl/poisson.h>
#include <stencl/status.h>
#include <stencl/stream.h>

#endif
