#include "solve/lattice.h"

#include <math.h>

/* A point smoother only smooths along the strongest couplings, so an axis is coarsened only if its
 * weight is at least this share of the largest. */
static const double STRONG_SHARE = 0.6;

/* Waves of four points or fewer have eigenvalues from twice the axis's weight. Interpolation is
 * poor on slightly longer ones too. */
static const double ROUGH_EIGENVALUE = 1.5;

static const double PI = 3.14159265358979323846;

int64_t lattice_points(const lattice *mesh)
{
    int64_t points = 1;
    for (int axis = 0; axis < mesh->ndim; axis++)
        points *= mesh->axes[axis].size;
    return points;
}

lattice_axis lattice_slot(const lattice *mesh, int slot)
{
    const int axis = slot - (STENCIL_AXES - mesh->ndim);
    return axis >= 0 ? mesh->axes[axis] : (lattice_axis){1, STENCL_BORDER_CLAMP, 0};
}

bool lattice_is_singular(const lattice *mesh)
{
    for (int axis = 0; axis < mesh->ndim; axis++)
        if (mesh->axes[axis].border == STENCL_BORDER_CONSTANT)
            return false;
    return true;
}

/* Of the mode with this many half waves over the axis. */
static double eigenvalue(const lattice_axis *axis, int64_t half_waves)
{
    const double sine = sin(PI * (double)half_waves / (2 * axis_steps(axis)));
    return 4 * axis->weight * sine * sine;
}

static double least_eigenvalue(const lattice_axis *axis)
{
    return eigenvalue(axis, axis->border == STENCL_BORDER_CONSTANT);
}

static double greatest_eigenvalue(const lattice_axis *axis)
{
    switch (axis->border) {
    case STENCL_BORDER_CONSTANT: return eigenvalue(axis, axis->size);
    case STENCL_BORDER_WRAP: return eigenvalue(axis, axis->size - axis->size % 2);
    default: return eigenvalue(axis, axis->size - 1);
    }
}

spectrum lattice_spectrum(const lattice *mesh)
{
    spectrum all = {0, 0};
    double least_wave = INFINITY;
    for (int index = 0; index < mesh->ndim; index++) {
        const lattice_axis *axis = &mesh->axes[index];
        all.low += least_eigenvalue(axis);
        all.high += greatest_eigenvalue(axis);
        if (axis->size > 1)
            least_wave =
                fmin(least_wave, eigenvalue(axis, 1 + (axis->border == STENCL_BORDER_WRAP)));
    }
    if (lattice_is_singular(mesh))
        all.low = fmin(least_wave, all.high);
    return all;
}

lattice lattice_coarsen(const lattice *fine)
{
    double strongest = 0;
    for (int index = 0; index < fine->ndim; index++)
        if (fine->axes[index].size > 1)
            strongest = fmax(strongest, fine->axes[index].weight);

    lattice coarse = *fine;
    for (int index = 0; index < fine->ndim; index++) {
        lattice_axis *axis = &coarse.axes[index];
        if (axis->size == 1 || axis->weight < STRONG_SHARE * strongest)
            continue;
        /* Either way, the spacing at most doubles. */
        axis->size = (axis->size + (axis->border != STENCL_BORDER_CONSTANT)) / 2;
        const double ratio = axis_steps(axis) / axis_steps(&fine->axes[index]);
        axis->weight *= ratio * ratio;
    }
    return coarse;
}

lattice lattice_of_blocks(const lattice *fine)
{
    lattice coarse = lattice_coarsen(fine);
    for (int index = 0; index < fine->ndim; index++) {
        const lattice_axis *axis = &fine->axes[index];
        if (coarse.axes[index].size < axis->size)
            coarse.axes[index] =
                (lattice_axis){(axis->size + 1) / 2, axis->border, axis->weight / 4};
    }
    return coarse;
}

spectrum lattice_rough_spectrum(const lattice *fine, const lattice *coarse)
{
    const spectrum all = lattice_spectrum(fine);
    const double smoothest = lattice_is_singular(fine) ? 0 : all.low;
    spectrum rough = {all.high / 2, all.high};
    for (int index = 0; index < fine->ndim; index++) {
        const lattice_axis *axis = &fine->axes[index];
        if (coarse->axes[index].size < axis->size)
            rough.low = fmin(rough.low,
                             smoothest - least_eigenvalue(axis) + ROUGH_EIGENVALUE * axis->weight);
    }
    return rough;
}
