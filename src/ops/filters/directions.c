/* The derivative along an axis is its direction times the world's gradient, so the inverse of the
 * directions gives that gradient, on a sheared grid too. */
#include "ops/filters/directions.h"

#include "base/error.h"
#include "ops/filters/formula.h"

#include <math.h>

#define LEAST_VOLUME 1e-6 /* of the cell that the unit directions span */

static double cofactor(double m[STENCIL_AXES][STENCIL_AXES], int row, int column)
{
    const double *a = m[(row + 1) % 3];
    const double *b = m[(row + 2) % 3];
    return a[(column + 1) % 3] * b[(column + 2) % 3] - a[(column + 2) % 3] * b[(column + 1) % 3];
}

stencl_status turn_to_world(spec *s, int count, const double *directions, node_id *derivatives)
{
    double m[STENCIL_AXES][STENCIL_AXES] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int row = 0; row < count; row++, directions += count) {
        double squares = 0;
        for (int column = 0; column < count; column++)
            squares += directions[column] * directions[column];
        for (int column = 0; column < count; column++)
            m[row][column] = directions[column] / sqrt(squares);
    }
    double volume = 0;
    for (int column = 0; column < STENCIL_AXES; column++)
        volume += m[0][column] * cofactor(m, 0, column);
    if (!(fabs(volume) >= LEAST_VOLUME) || !isfinite(volume))
        return FAIL_ARGUMENT("directions must be finite, and independent of each other");

    node_id along_rows[STENCIL_AXES];
    memcpy(along_rows, derivatives, (size_t)count * sizeof *derivatives);
    for (int column = 0; column < count; column++) {
        derivatives[column] = NUMBER(0);
        for (int row = 0; row < count; row++)
            derivatives[column] =
                SPEC_OP(s, OP_WEIGH, spec_parameter(s, cofactor(m, row, column) / volume),
                        along_rows[row], derivatives[column]);
    }
    return STENCL_OK;
}
