#include "solve/residual.h"

#include "base/integers.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { SUM, SUM_OF_MAGNITUDES, SUM_OF_SQUARES };

/* As powers of two, how far the mean magnitude may be from 1: for squares to stay in float32's
 * range, and for a round to start with room to fall. */
enum { MEASURABLE = 30, NEAR_ONE = 8 };

/* Scaled by this power of two, no sum of finite numbers overflows. */
enum { SAFE_EXPONENT = -64 };

/* f, u -> (f - both means - A(u)) * scale - shift, and its sums. */
static void write_residual(spec *s, const problem *posed)
{
    node_id r = formula_centre(s);
    r = SPEC_OP(s, OP_SUBTRACT, r, formula_number(s, 0));
    r = SPEC_OP(s, OP_SUBTRACT, r, formula_number(s, 1));
    r = SPEC_OP(s, OP_SUBTRACT, r, formula_product(s, posed));
    r = SPEC_OP(s, OP_MULTIPLY, r, formula_number(s, 2));
    r = SPEC_OP(s, OP_SUBTRACT, r, formula_number(s, 3));
    spec_add_output(s, r);
    spec_add_reduction(s, REDUCE_SUM, r);
    spec_add_reduction(s, REDUCE_SUM, SPEC_OP(s, OP_ABS, r));
    spec_add_reduction(s, REDUCE_SUM, SPEC_OP(s, OP_MULTIPLY, r, r));
}

/* The nearest exponent whose power of two is a normal number of the wide type. */
static int bounded(const problem *posed, int exponent)
{
    const int limit = -(posed->wide_dtype == STENCL_FLOAT64 ? DBL_MIN_EXP : FLT_MIN_EXP);
    return (int)max64(-limit, min64(exponent, limit));
}

static stencl_status fill(const balance *b, int exponent, double shift, measure *found)
{
    equation *eq = b->eq;
    const problem *posed = &eq->posed;
    exponent = bounded(posed, exponent);
    const double scale = ldexp(1, exponent);
    TRY(equation_apply_own(eq, b->u, b->r));
    TRY(equation_run(eq, write_residual,
                     &(operands){.in = {b->f, posed->is_laplacian ? b->u : b->r},
                                 .out = {b->r},
                                 .numbers = {b->mean[0], b->mean[1], scale, shift * scale},
                                 .table = &eq->totals,
                                 .sums = {SUM, SUM_OF_MAGNITUDES, SUM_OF_SQUARES},
                                 .mesh = &posed->mesh,
                                 .border_value = posed->options.border_value}));
    double sums[FORMULA_SUMS];
    TRY(vector_read(&eq->totals, FORMULA_SUMS, sums));
    /* A mean of the least numbers may round to 0, where their sum does not. */
    const double points = (double)posed->points;
    const double magnitude = sums[SUM_OF_MAGNITUDES];
    *found = (measure){exponent, sqrt(sums[SUM_OF_SQUARES]), sums[SUM] / points,
                       magnitude > 0 ? fmax(magnitude / points, DBL_TRUE_MIN) : magnitude};
    return STENCL_OK;
}

static int distance_from_one(const measure *found)
{
    return found->mean_magnitude > 0 ? ilogb(found->mean_magnitude) : 0;
}

stencl_status residual_measure(const balance *b, measure *found)
{
    TRY(fill(b, 0, 0, found));
    if (isinf(found->mean_magnitude))
        TRY(fill(b, SAFE_EXPONENT, 0, found));
    if (!isfinite(found->mean_magnitude))
        found->norm = NAN;
    else if (abs(distance_from_one(found)) > MEASURABLE)
        TRY(fill(b, found->exponent - distance_from_one(found), 0, found));
    return STENCL_OK;
}

static double unscaled_mean(const measure *found)
{
    return ldexp(found->mean, -found->exponent);
}

stencl_status residual_normalise(const balance *b, measure *found)
{
    const problem *posed = &b->eq->posed;
    const double noticeable = dtype_epsilon(posed->dtype) * found->mean_magnitude;
    const bool shifts = posed->is_singular && fabs(found->mean) > noticeable;
    if (!shifts && abs(distance_from_one(found)) <= NEAR_ONE)
        return STENCL_OK;
    return fill(b, found->exponent - distance_from_one(found), shifts ? unscaled_mean(found) : 0,
                found);
}

stencl_status residual_remove_mean(balance *b, measure *found)
{
    for (int part = 0; part < 2 && found->norm > 0 && found->mean != 0; part++) {
        b->mean[part] = unscaled_mean(found);
        TRY(residual_measure(b, found));
    }
    return STENCL_OK;
}

double residual_ratio(const measure *of, const measure *to)
{
    return ldexp(of->norm / to->norm, to->exponent - of->exponent);
}

/* u, e -> u + (factor * e - shift), with the sum and the squares of that times a scale. */
static void write_correction(spec *s, const problem *posed)
{
    (void)posed;
    node_id u = formula_centre(s);
    const node_id minus_shift = SPEC_OP(s, OP_NEGATE, formula_number(s, 1));
    const node_id e = formula_centre(s);
    u = SPEC_OP(s, OP_ADD, u, SPEC_OP(s, OP_FMA, formula_number(s, 0), e, minus_shift));
    spec_add_output(s, u);
    const node_id scaled = SPEC_OP(s, OP_MULTIPLY, u, formula_number(s, 2));
    spec_add_reduction(s, REDUCE_SUM, scaled);
    spec_add_reduction(s, REDUCE_SUM, SPEC_OP(s, OP_MULTIPLY, scaled, scaled));
}

static stencl_status add(const balance *b, const vector *e, double factor, double shift,
                         double scale, double *sums)
{
    TRY(equation_run(b->eq, write_correction,
                     &(operands){.in = {b->u, e},
                                 .out = {b->u},
                                 .numbers = {factor, shift, scale},
                                 .table = &b->eq->totals,
                                 .sums = {0, 1}}));
    return vector_read(&b->eq->totals, 2, sums);
}

stencl_status residual_correct(const balance *b, const vector *e, const measure *answered,
                               const measure *reference, double *u_ratio)
{
    const problem *posed = &b->eq->posed;
    const int unit = posed->is_laplacian ? posed->unit_exponent : 0;
    const int scale_exponent = bounded(posed, reference->exponent - unit);
    const double scale = ldexp(1, scale_exponent);
    double sums[2];
    TRY(add(b, e ? e : b->u, e ? ldexp(1, unit - answered->exponent) : 0, 0, scale, sums));
    if (posed->is_singular)
        TRY(add(b, b->u, 0, sums[0] / (double)posed->points / scale, scale, sums));
    *u_ratio = ldexp(sqrt(sums[1]) / reference->norm, reference->exponent - unit - scale_exponent);
    return STENCL_OK;
}
