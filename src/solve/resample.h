/* Moving values between a lattice and the one that lattice_coarsen() makes of it. */
#ifndef SOLVE_RESAMPLE_H
#define SOLVE_RESAMPLE_H

#include "solve/vectors.h"

/* Queues adding the linear interpolation of `coarse` to `fine`. */
stencl_status resample_prolong(const lattice *fine_mesh, const vector *fine,
                               const lattice *coarse_mesh, const vector *coarse);

/* Queues setting `coarse` to local means of `fine`: the transpose of that interpolation, scaled. */
stencl_status resample_restrict(const lattice *fine_mesh, const vector *fine,
                                const lattice *coarse_mesh, const vector *coarse);

#endif
