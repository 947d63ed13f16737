/* Each scale takes a Hessian's stages, and leaves one field. Further stages keep the greatest. */
#include "ops/filters/frangi.h"

#include "base/error.h"
#include "base/text.h"
#include "ops/filters/formula.h"
#include "ops/filters/hessian.h"
#include "ops/filters/results.h"

#include <stencl/filter.h>

#include <inttypes.h>
#include <math.h>

/* Each is a port of the stage that compares them. */
enum { MAX_SCALES = 32, SCALES_AT_ONCE = 8 };

_Static_assert((STENCIL_AXES + 1) * MAX_SCALES <= MAX_STAGES, "all the scales have room");

static stencl_status check_scales(const stencl_options *given)
{
    if (!given->scales || given->scale_count == 0)
        return FAIL_ARGUMENT("frangi needs scales: one or more widths, in units of spacing");
    if (given->scale_count < 0 || given->scale_count > MAX_SCALES)
        return FAIL_ARGUMENT("scales has %" PRId64 " values, and must have 1 to %d",
                             given->scale_count, MAX_SCALES);
    for (const double *scale = given->scales; scale < given->scales + given->scale_count; scale++)
        if (!(*scale > 0) || !isfinite(*scale))
            return FAIL_ARGUMENT("scales has %s, and each must be finite and positive",
                                 number_text(*scale).text);
    return STENCL_OK;
}

static uint32_t results_of(const settings *chosen)
{
    return chosen->given.result ? chosen->given.result : STENCL_RESULT_RESPONSE;
}

static stencl_status check_options(const settings *chosen)
{
    const uint32_t wanted = results_of(chosen);
    TRY(check_scales(&chosen->given));
    if (chosen->axis_count < 2)
        return FAIL_ARGUMENT("frangi needs 2 or 3 filtered axes, and there is 1");
    TRY(check_results(wanted, STENCL_RESULT_RESPONSE | STENCL_RESULT_SCALE | STENCL_RESULT_STRENGTH,
                      chosen));
    if (wanted & STENCL_RESULT_STRENGTH && wanted != STENCL_RESULT_STRENGTH)
        return FAIL_ARGUMENT("the result strength comes alone");
    return STENCL_OK;
}

/* exp(-square / 2 width^2), where a width of 0 stands for the default. */
static node_id bell_at(spec *s, node_id square, double width)
{
    const double rate = width > 0 ? -0.5 / (width * width) : -2;
    return SPEC_OP(s, OP_EXP, TIMES(spec_parameter(s, rate), square));
}

static node_id vesselness(spec *s, const stencl_options *given, double scale, tensor hessian)
{
    const node_id sign = spec_parameter(s, given->dark ? -1 : 1);
    for (int index = 0; index < tensor_entry_count(hessian.rank); index++)
        hessian.entries[index] = TIMES(sign, hessian.entries[index]);
    const node_id unit = tensor_normalise(s, &hessian);
    node_id values[STENCIL_AXES];
    eigenvalues_of_normalised(s, &hessian, values);

    /* Where V is not 0, falling values are rising magnitudes. */
    const node_id a = values[0], b = values[1], c = values[hessian.rank - 1];
    const node_id one = NUMBER(1);
    const node_id inverse = OVER(one, TIMES(b, c));
    node_id measure = bell_at(s, TIMES(TIMES(a, a), inverse), given->beta);
    if (hessian.rank == 3) {
        const node_id flatness = TIMES(TIMES(b, b), inverse);
        measure = TIMES(measure, MINUS(one, bell_at(s, TIMES(flatness, flatness), given->alpha)));
    }
    const node_id in_gammas = TIMES(unit, spec_parameter(s, scale * scale / given->gamma));
    const node_id squares = TIMES(tensor_squares(s, &hessian), in_gammas);
    measure = TIMES(measure, MINUS(one, bell_at(s, TIMES(squares, in_gammas), 1)));
    const node_id zero = NUMBER(0);
    return IF_AT_MOST(zero, PLUS(a, b), zero, measure);
}

static node_id strength(spec *s, double scale, tensor hessian)
{
    const node_id unit = tensor_normalise(s, &hessian);
    const node_id size = TIMES(unit, ROOT_OF(tensor_squares(s, &hessian)));
    return TIMES(size, spec_parameter(s, scale * scale));
}

/* The greatest measure so far, and its scale. */
typedef struct contest {
    node_id best;
    node_id scale;
} contest;

static node_id read_field(spec *s, field_id field)
{
    return spec_read(s, spec_add_input(s, field, 0), CENTRE);
}

/* The first of equal measures wins, and any that is not finite makes both NaN. */
static contest compare(spec *s, contest so_far, const field_id *fields, const double *scales,
                       int count)
{
    const node_id zero = NUMBER(0);
    node_id spoilt = zero;
    for (int index = 0; index < count; index++) {
        const node_id measure = read_field(s, fields[index]);
        so_far.scale =
            IF_LESS(so_far.best, measure, spec_parameter(s, scales[index]), so_far.scale);
        so_far.best = IF_LESS(so_far.best, measure, measure, so_far.best);
        spoilt = TIMES_PLUS(zero, measure, spoilt);
    }
    so_far.best = PLUS(so_far.best, spoilt);
    so_far.scale = PLUS(so_far.scale, spoilt);
    return so_far;
}

static stencl_status add_scale(stencil *st, const settings *chosen, double scale, bool by_strength,
                               field_id *measure)
{
    tensor hessian;
    TRY(add_gaussian_hessian(st, chosen, (const double[]){scale, scale, scale}, &hessian));
    spec *s = &stencil_last_stage(st)->spec;
    *measure = stencil_keep(st, by_strength ? strength(s, scale, hessian)
                                            : vesselness(s, &chosen->given, scale, hessian));
    return STENCL_OK;
}

static stencl_status add_scales(stencil *st, const settings *chosen, bool by_strength,
                                contest *winner)
{
    contest so_far = {0};
    for (int first = 0; first < chosen->given.scale_count; first += SCALES_AT_ONCE) {
        const field_id best = first > 0 ? stencil_keep(st, so_far.best) : NONE;
        const field_id best_scale = first > 0 ? stencil_keep(st, so_far.scale) : NONE;
        const double *scales = chosen->given.scales + first;
        field_id measures[SCALES_AT_ONCE];
        int count = 0;
        for (; count < SCALES_AT_ONCE && first + count < chosen->given.scale_count; count++)
            TRY(add_scale(st, chosen, scales[count], by_strength, &measures[count]));
        spec *s;
        TRY(stencil_add_stage(st, &s));
        so_far.best = first > 0 ? read_field(s, best) : NUMBER(0);
        so_far.scale = first > 0 ? read_field(s, best_scale) : NUMBER(0);
        so_far = compare(s, so_far, measures, scales, count);
    }
    *winner = so_far;
    return STENCL_OK;
}

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    (void)data;
    const uint32_t wanted = results_of(chosen);
    TRY(check_options(chosen));
    if (wanted != STENCL_RESULT_STRENGTH && chosen->given.gamma == 0)
        return FAIL_ARGUMENT("a prepared frangi needs gamma, since it may never see the whole "
                             "array: stencl_frangi_gamma() gives the default");
    contest winner;
    TRY(add_scales(&op->stencil, chosen, wanted == STENCL_RESULT_STRENGTH, &winner));
    op->output_count = 0;
    if (wanted & (STENCL_RESULT_RESPONSE | STENCL_RESULT_STRENGTH))
        add_result(op, 0, &winner.best);
    if (wanted & STENCL_RESULT_SCALE)
        add_result(op, 0, &winner.scale);
    return STENCL_OK;
}

static stencl_status build_peak(stencl_operator *op, const settings *chosen, const void *data)
{
    (void)data;
    TRY(check_options(chosen));
    contest winner;
    TRY(add_scales(&op->stencil, chosen, true, &winner));
    spec *s = &stencil_last_stage(&op->stencil)->spec;
    op->output_count = 0;
    spec_add_reduction(s, REDUCE_MAXIMUM,
                       IF_EQUAL(winner.best, winner.best, winner.best, NUMBER(0)));
    return STENCL_OK;
}

enum { TAKES = TAKES_SPACING | TAKES_FRANGI | TAKES_RESULT };

stencl_status frangi_peak_create(stencl_context *context, int ndim, const stencl_options *options,
                                 stencl_operator **op)
{
    static const operator_kind peak = {"frangi", TAKES, build_peak};
    return operator_create(&peak, NULL, context, ndim, options, op);
}

stencl_status stencl_frangi_create(stencl_context *context, int ndim, const stencl_options *options,
                                   stencl_operator **op)
{
    static const operator_kind frangi = {"frangi", TAKES, build};
    return operator_create(&frangi, NULL, context, ndim, options, op);
}
