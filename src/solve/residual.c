#include "solve/residual.h"

#include "base/integers.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { SUM_OF_MAGNITUDES = NO_ENTRY + 1, SUM_OF_SQUARES, TABLE_SIZE };

/* As powers of two, how far the mean magnitude may be from 1: for squares to stay in float32's
 * range, and for a round to start with room to fall. */
enum { MEASURABLE = 30, NEAR_ONE = 8 };

/* Scaled by this power of two, no sum of finite numbers overflows. */
enum { SAFE_EXPONENT = -64 };

/* The nearest exponent whose power of two is a normal number of the wide type. */
static int bounded(const problem *posed, int exponent)
{
    const int limit = -(posed->wide_dtype == STENCL_FLOAT64 ? DBL_MIN_EXP : FLT_MIN_EXP);
    return (int)max64(-limit, min64(exponent, limit));
}

/* The caller's operator is not scaled. */
static int unit_exponent(const problem *posed)
{
    return posed->is_laplacian ? posed->unit_exponent : 0;
}

static stencl_status fill(const balance *b, int exponent, measure *found)
{
    equation *eq = b->eq;
    const problem *posed = &eq->w.posed;
    exponent = bounded(posed, exponent);
    TRY(equation_apply_own(eq, b->u, b->r));
    TRY(pass_run(&eq->w, &(pass){.kernel = KERNEL_RESIDUAL,
                                 .arithmetic = posed->wide_dtype,
                                 .slots = {[RESIDUAL_F] = b->f,
                                           [RESIDUAL_U] = posed->is_laplacian ? b->u : NULL,
                                           [RESIDUAL_R] = b->r},
                                 .numbers = {[RESIDUAL_UNIT] = ldexp(1, -unit_exponent(posed)),
                                             [RESIDUAL_SCALE] = ldexp(1, exponent),
                                             [RESIDUAL_BORDER_VALUE] = posed->options.border_value},
                                 .sums = {SUM_OF_MAGNITUDES, SUM_OF_SQUARES}}));
    double sums[TABLE_SIZE];
    TRY(equation_read(eq, TABLE_SIZE, sums));
    /* A mean of the least numbers may round to 0, where their sum does not. */
    const double points = (double)posed->points;
    const double magnitude = sums[SUM_OF_MAGNITUDES];
    *found = (measure){exponent, sqrt(sums[SUM_OF_SQUARES]),
                       magnitude > 0 ? fmax(magnitude / points, DBL_TRUE_MIN) : magnitude};
    return STENCL_OK;
}

static int distance_from_one(const measure *found)
{
    return found->mean_magnitude > 0 ? ilogb(found->mean_magnitude) : 0;
}

stencl_status residual_measure(const balance *b, measure *found)
{
    TRY(fill(b, 0, found));
    if (isinf(found->mean_magnitude))
        TRY(fill(b, SAFE_EXPONENT, found));
    if (!isfinite(found->mean_magnitude))
        found->norm = NAN;
    else if (abs(distance_from_one(found)) > MEASURABLE)
        TRY(fill(b, found->exponent - distance_from_one(found), found));
    return STENCL_OK;
}

stencl_status residual_normalise(const balance *b, bool may_have_means, measure *found)
{
    equation *eq = b->eq;
    if (abs(distance_from_one(found)) > NEAR_ONE)
        TRY(fill(b, found->exponent - distance_from_one(found), found));
    if (!may_have_means || eq->floating.count == 0)
        return STENCL_OK;
    double sums[TABLE_SIZE];
    TRY(regions_remove_means(&eq->floating, &eq->w, b->r, 1, NULL));
    TRY(equation_square(eq, b->r, 1, SUM_OF_SQUARES));
    TRY(equation_read(eq, TABLE_SIZE, sums));
    found->norm = sqrt(sums[SUM_OF_SQUARES]);
    return STENCL_OK;
}

stencl_status residual_remove_means(const balance *b, measure *found, double *largest_mean)
{
    equation *eq = b->eq;
    if (eq->floating.count == 0 || !(found->norm > 0))
        return STENCL_OK;
    /* The second time takes what rounding left, so that a flat f leaves exactly 0. */
    for (int part = 0; part < 2; part++)
        TRY(regions_remove_means(&eq->floating, &eq->w, b->f, ldexp(1, found->exponent),
                                 largest_mean));
    return residual_measure(b, found);
}

double residual_ratio(const measure *of, const measure *to)
{
    return ldexp(of->norm / to->norm, to->exponent - of->exponent);
}

/* Scaled by this power of two, u is of a size that sums can bear. */
static int solution_exponent(const problem *posed, const measure *reference)
{
    return bounded(posed, reference->exponent - unit_exponent(posed));
}

stencl_status residual_correct(const balance *b, const vector *e, const measure *answered,
                               const measure *reference)
{
    equation *eq = b->eq;
    const problem *posed = &eq->w.posed;
    if (e)
        TRY(equation_combine(eq, b->u, 1, e, ldexp(1, unit_exponent(posed) - answered->exponent)));
    return regions_remove_means(&eq->floating, &eq->w, b->u,
                                ldexp(1, solution_exponent(posed, reference)), NULL);
}

stencl_status residual_solution_ratio(const balance *b, const measure *reference, double *ratio)
{
    const problem *posed = &b->eq->w.posed;
    const int exponent = solution_exponent(posed, reference);
    double sums[TABLE_SIZE];
    TRY(equation_square(b->eq, b->u, ldexp(1, exponent), SUM_OF_SQUARES));
    TRY(equation_read(b->eq, TABLE_SIZE, sums));
    *ratio = ldexp(sqrt(sums[SUM_OF_SQUARES]) / reference->norm,
                   reference->exponent - unit_exponent(posed) - exponent);
    return STENCL_OK;
}
