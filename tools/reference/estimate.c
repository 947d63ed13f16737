#include "estimate.h"

#include <float.h>
#include <math.h>

static const double pi = 3.14159265358979323846;

/* What OpenCL allows its atan2, in roundings: 6 units in the last place. */
enum { ATAN2_ROUNDINGS = 12 };

/* Of a term of a change of axes, where those are far from parallel. */
enum { INVERSE_ROUNDINGS = 16 };

/* The relative error of one rounding, in the library and here together. */
static double rounding(stencl_dtype arithmetic)
{
    return (arithmetic == STENCL_FLOAT32 ? FLT_EPSILON : DBL_EPSILON) / 2 + DBL_EPSILON / 2;
}

static estimate within(double value, double error)
{
    return (estimate){value, isfinite(value) ? error : 0};
}

estimate estimate_sample(const field *of, int64_t index, stencl_dtype arithmetic)
{
    const sample s = of->samples[index];
    return within(s.value, of->roundings * rounding(arithmetic) * s.mass);
}

estimate estimate_magnitude(const estimate *components, int count, stencl_norm norm,
                            stencl_dtype arithmetic)
{
    double sum = 0;
    double error = 0;
    for (int k = 0; k < count; k++) {
        const double size = fabs(components[k].value);
        sum += norm == STENCL_NORM_L1 ? size : size * size;
        error += components[k].error;
    }
    const double value = norm == STENCL_NORM_L1 ? sum : sqrt(sum);
    return within(value, error + (count + 1) * rounding(arithmetic) * value);
}

estimate estimate_angle(estimate y, estimate x, stencl_dtype arithmetic)
{
    const double length = hypot(y.value, x.value);
    const double blur = hypot(y.error, x.error);
    const double turn = blur < length ? asin(blur / length) : pi;
    return within(atan2(y.value, x.value), turn + ATAN2_ROUNDINGS * rounding(arithmetic) * pi);
}

/* Gauss and Jordan's elimination, which leaves the inverse in the right half of the rows. */
static void invert(double rows[][2 * MAX_FILTERED_AXES], int count)
{
    for (int k = 0; k < count; k++) {
        for (int other = k + 1; other < count; other++) {
            const bool is_better = fabs(rows[other][k]) > fabs(rows[k][k]);
            for (int column = 0; column < 2 * count && is_better; column++) {
                const double kept = rows[k][column];
                rows[k][column] = rows[other][column];
                rows[other][column] = kept;
            }
        }
        for (int column = 2 * count - 1; column >= k; column--)
            rows[k][column] /= rows[k][k];
        for (int other = 0; other < count; other++)
            for (int column = 2 * count - 1; column >= k && other != k; column--)
                rows[other][column] -= rows[other][k] * rows[k][column];
    }
}

void estimate_in_world(estimate *components, int count, const double *directions,
                       stencl_dtype arithmetic)
{
    double rows[MAX_FILTERED_AXES][2 * MAX_FILTERED_AXES] = {{0}};
    estimate along[MAX_FILTERED_AXES];
    for (int k = 0; k < count; k++, directions += count) {
        along[k] = components[k];
        memcpy(rows[k], directions, (size_t)count * sizeof *directions);
        rows[k][count + k] = hypot(rows[k][0], hypot(rows[k][1], rows[k][2]));
    }
    invert(rows, count);
    for (int world = 0; world < count; world++) {
        estimate sum = {0, 0};
        for (int k = 0; k < count; k++) {
            const double weight = rows[world][count + k];
            sum.value += weight * along[k].value;
            sum.error += fabs(weight) * along[k].error +
                         INVERSE_ROUNDINGS * rounding(arithmetic) * fabs(along[k].value);
        }
        components[world] = within(sum.value, sum.error);
    }
}

estimate estimate_across_cut(estimate angle)
{
    if (fabs(angle.value) + angle.error >= pi)
        angle.value -= copysign(2 * pi, angle.value);
    return angle;
}

estimate estimate_scaled(estimate e, const stencl_options *options, stencl_dtype arithmetic)
{
    if (!options->scale && !options->offset)
        return e;
    const double scale = options->scale ? *options->scale : 1;
    const double offset = options->offset ? *options->offset : 0;
    const double mass = fabs(scale * e.value) + fabs(offset);
    return within(scale * e.value + offset,
                  fabs(scale) * e.error + 3 * rounding(arithmetic) * mass);
}

bool estimate_allows(estimate e, const stencl_options *options, stencl_dtype arithmetic,
                     stencl_dtype output, double actual)
{
    if (isnan(e.value))
        return dtype_is_float(output) ? isnan(actual) : actual == 0;
    double low = e.value - e.error;
    double high = e.value + e.error;
    if (options->max) {
        const double max = dtype_round(arithmetic, *options->max);
        if (high > max && actual == dtype_round(output, max))
            return true;
        high = fmin(high, max);
    }
    if (options->threshold) {
        const double threshold = dtype_round(arithmetic, *options->threshold);
        if (low <= high && low <= threshold && actual == 0)
            return true;
        low = fmax(low, nextafter(threshold, HUGE_VAL));
    }
    return low <= high && actual >= dtype_round(output, low) && actual <= dtype_round(output, high);
}
