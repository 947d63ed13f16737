/* A lattice: a uniform grid with its boundary conditions, and what theory says of its Laplacian. */
#ifndef SOLVE_LATTICE_H
#define SOLVE_LATTICE_H

#include "stencil/kernel_interface.h"

#include <stdbool.h>

typedef struct lattice_axis {
    int64_t size;
    stencl_border border;
    double weight; /* of its second difference: 1 over the square of the spacing */
} lattice_axis;

typedef struct lattice {
    int ndim;
    lattice_axis axes[STENCIL_AXES];
} lattice;

/* A range of eigenvalues of minus the Laplacian. */
typedef struct spectrum {
    double low;
    double high;
} spectrum;

int64_t lattice_points(const lattice *mesh);

/* The axis that the kernels know as z, y or x. One that the lattice lacks is a single point. */
lattice_axis lattice_slot(const lattice *mesh, int slot);

/* Whether constants solve laplacian(u) = 0. */
bool lattice_is_singular(const lattice *mesh);

/* All the eigenvalues but a singular lattice's 0. Both ends are 0 if there is no other. */
spectrum lattice_spectrum(const lattice *mesh);

/* The same region with about half the points on the most strongly coupled axes. Some axis has more
 * than one point. */
lattice lattice_coarsen(const lattice *fine);

/* The same for a domain, where a coarse cell is a block of fine ones. */
lattice lattice_of_blocks(const lattice *fine);

/* The eigenvalues of the modes that `coarse` cannot represent well. */
spectrum lattice_rough_spectrum(const lattice *fine, const lattice *coarse);

/* The region's length in steps of the axis's spacing. */
static inline double axis_steps(const lattice_axis *axis)
{
    return (double)axis->size + (axis->border == STENCL_BORDER_CONSTANT);
}

#endif
