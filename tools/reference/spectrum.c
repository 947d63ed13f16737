#include "spectrum.h"

#include <float.h>
#include <math.h>

/* The promise for float32 is 2e-6, which is about this many times its epsilon. */
enum { ALLOWED_EPSILONS = 16, SWEEPS = 8 };

typedef double matrix[MAX_FILTERED_AXES][MAX_FILTERED_AXES];

static void turn(double *a, double *b, double angle)
{
    const double first = cos(angle) * *a + sin(angle) * *b;
    *b = cos(angle) * *b - sin(angle) * *a;
    *a = first;
}

static void diagonalise(matrix m, matrix vectors, int rank)
{
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int p = 0; p < rank; p++)
            for (int q = p + 1; q < rank; q++) {
                if (fabs(m[p][q]) <= 0x1p-60 * (fabs(m[p][p]) + fabs(m[q][q])))
                    continue;
                const double angle = atan(2 * m[p][q] / (m[p][p] - m[q][q])) / 2;
                for (int k = 0; k < rank; k++)
                    turn(&m[k][p], &m[k][q], angle);
                for (int k = 0; k < rank; k++) {
                    turn(&m[p][k], &m[q][k], angle);
                    turn(&vectors[p][k], &vectors[q][k], angle);
                }
            }
}

spectrum spectrum_of(const estimate *entries, int rank, stencl_dtype arithmetic)
{
    const double epsilon = arithmetic == STENCL_FLOAT32 ? FLT_EPSILON : 2 * DBL_EPSILON;
    spectrum found = {rank, {NAN, NAN, NAN}, .rounding = ALLOWED_EPSILONS * epsilon};
    matrix m = {{0}};
    matrix vectors = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    /* No eigenvalue moves by more than the norm of the entries' errors. */
    for (int row = 0; row < rank; row++)
        for (int column = row; column < rank; column++, entries++) {
            if (!isfinite(entries->value))
                return found;
            m[row][column] = m[column][row] = entries->value;
            found.error = hypot(found.error, entries->error * (row == column ? 1 : sqrt(2)));
        }
    diagonalise(m, vectors, rank);
    for (int k = 0; k < rank; k++) {
        int place = 0;
        for (int other = 0; other < rank; other++)
            place += m[other][other] > m[k][k] || (m[other][other] == m[k][k] && other < k);
        found.values[place] = m[k][k];
        memcpy(found.vectors[place], vectors[k], sizeof vectors[k]);
    }
    found.error += found.rounding * fmax(found.values[0], -found.values[rank - 1]);
    return found;
}

estimate estimate_eigenvalue(const spectrum *of, int index)
{
    return (estimate){of->values[index], of->error};
}

estimate estimate_eigenvector(const spectrum *of, int index, int component)
{
    if (isnan(of->values[0]))
        return (estimate){NAN, 0};
    const double *vector = of->vectors[index];
    double gap = HUGE_VAL;
    double highest = 0;
    double lowest = 0;
    for (int k = 0; k < of->rank; k++) {
        gap = k == index ? gap : fmin(gap, fabs(of->values[k] - of->values[index]));
        highest = fmax(highest, vector[k]);
        lowest = fmin(lowest, vector[k]);
    }
    /* By the theorem of Davis and Kahan. Where that leaves the sign open, any direction will do. */
    const double error = 3 * of->error / gap + of->rounding;
    if (!(fabs(highest + lowest) > 2 * error))
        return (estimate){0, 1 + of->rounding};
    return (estimate){highest + lowest > 0 ? vector[component] : -vector[component], error};
}

static estimate between(double low, double high)
{
    return (estimate){(low + high) / 2, (high - low) / 2};
}

static double strength(const spectrum *of, double scale, double side)
{
    double norm = 0;
    for (int k = 0; k < of->rank; k++)
        norm = hypot(norm, of->values[k]);
    return scale * scale * fmax(0, norm + side * 2 * of->error);
}

static double bell(double ratio, double width)
{
    return exp(-ratio * ratio / (2 * width * width));
}

/* The least or the greatest V that the errors allow, for a `side` of -1 or 1. */
static double vesselness(const spectrum *of, double scale, const stencl_options *options,
                         double side)
{
    double signed_values[MAX_FILTERED_AXES] = {0};
    for (int k = 0; k < of->rank; k++)
        signed_values[k] = options->dark ? -of->values[of->rank - 1 - k] : of->values[k];
    const double slack = side * of->error;
    /* Only if the greatest has the least magnitude are the others those that must be negative. */
    if (fabs(signed_values[0]) - slack > -signed_values[1] + slack || signed_values[1] - slack >= 0)
        return 0;
    const double a = fmax(0, fabs(signed_values[0]) - slack);
    const double b = -signed_values[1] + slack;
    const double c = -signed_values[of->rank - 1];
    double measure = bell(a / sqrt(b * (c + slack)), options->beta > 0 ? options->beta : 0.5);
    if (of->rank == 3)
        measure *= 1 - bell(b / fmax(c - slack, 0), options->alpha > 0 ? options->alpha : 0.5);
    measure *= 1 - bell(strength(of, scale, side), options->gamma);
    return fmax(0, measure + side * of->rounding);
}

estimate estimate_frangi(const spectrum *hessians, const stencl_options *options, uint32_t result)
{
    double low = 0;
    double high = 0;
    for (int i = 0; i < options->scale_count; i++) {
        const double scale = options->scales[i];
        if (isnan(hessians[i].values[0]))
            return (estimate){NAN, 0};
        const bool by_strength = result == STENCL_RESULT_STRENGTH;
        low = fmax(low, by_strength ? strength(&hessians[i], scale, -1)
                                    : vesselness(&hessians[i], scale, options, -1));
        high = fmax(high, by_strength ? strength(&hessians[i], scale, 1)
                                      : vesselness(&hessians[i], scale, options, 1));
    }
    if (result != STENCL_RESULT_SCALE)
        return between(low, high);
    double least = low > 0 ? HUGE_VAL : 0;
    double greatest = 0;
    for (int i = 0; i < options->scale_count; i++) {
        const double most = vesselness(&hessians[i], options->scales[i], options, 1);
        if (most > 0 && most >= low) {
            least = fmin(least, options->scales[i]);
            greatest = fmax(greatest, options->scales[i]);
        }
    }
    return between(least * (1 - hessians->rounding), greatest * (1 + hessians->rounding));
}
