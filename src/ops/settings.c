/* Checks a caller's options. */
#include "base/error.h"
#include "base/integers.h"
#include "base/sized.h"
#include "base/text.h"
#include "ops/filters/differences.h"
#include "ops/operator.h"

#include <inttypes.h>
#include <math.h>

static stencl_status check_each_applies(const operator_kind *kind, const stencl_options *given)
{
    const struct {
        const char *name;
        unsigned group;
        bool is_set;
    } options[] = {
        {"spacing", TAKES_SPACING, given->spacing},
        {"scheme", TAKES_SCHEME, given->scheme},
        {"accuracy", TAKES_ACCURACY, given->accuracy},
        {"sigma", TAKES_SIGMA, given->sigma != 0 || given->sigmas},
        {"size", TAKES_SOBEL, given->size},
        {"weights", TAKES_SOBEL, given->weights},
        {"unnormalized", TAKES_SOBEL, given->unnormalized},
        {"result", TAKES_RESULT, given->result},
        {"norm", TAKES_VECTOR, given->norm},
        {"layout", TAKES_LAYOUT, given->layout},
        {"order", TAKES_ORDER, given->order || given->orders},
        {"directions", TAKES_VECTOR, given->directions},
        {"rho", TAKES_RHO, given->rho != 0 || given->rhos},
        {"scales", TAKES_FRANGI, given->scales || given->scale_count},
        {"alpha", TAKES_FRANGI, given->alpha != 0},
        {"beta", TAKES_FRANGI, given->beta != 0},
        {"gamma", TAKES_FRANGI, given->gamma != 0},
        {"dark", TAKES_FRANGI, given->dark},
        {"missing skip", TAKES_MISSING, given->missing == STENCL_MISSING_SKIP},
        {"nodata, which implies missing skip", TAKES_MISSING, given->nodata},
    };
    for (int index = 0; index < COUNT_OF(options); index++)
        if (options[index].is_set && !(kind->takes & options[index].group))
            return FAIL_ARGUMENT("%s does not take the option %s", kind->name, options[index].name);
    return STENCL_OK;
}

static stencl_status check_enum(const char *name, unsigned value, unsigned last)
{
    return value <= last ? STENCL_OK
                         : FAIL_ARGUMENT("%s has the unknown value %d", name, (int)value);
}

static stencl_status check_number(const char *name, const double *value, bool may_be_infinite)
{
    if (!value || isfinite(*value) || (may_be_infinite && !isnan(*value)))
        return STENCL_OK;
    return FAIL_ARGUMENT("%s is %s, and must be a%s number", name, number_text(*value).text,
                         may_be_infinite ? "" : " finite");
}

/* 0 stands for the default. */
static stencl_status check_positive(const char *name, double value)
{
    if (value >= 0 && isfinite(value))
        return STENCL_OK;
    return FAIL_ARGUMENT("%s is %s, and must be finite and positive", name,
                         number_text(value).text);
}

static stencl_status check_values(const stencl_options *given)
{
    TRY(check_enum("scheme", given->scheme, STENCL_SCHEME_BACKWARD));
    TRY(check_enum("weights", given->weights, STENCL_WEIGHTS_PREWITT));
    TRY(check_enum("norm", given->norm, STENCL_NORM_L1));
    TRY(check_enum("layout", given->layout, STENCL_LAYOUT_INTERLEAVED));
    TRY(check_enum("missing", given->missing, STENCL_MISSING_SKIP));
    TRY(check_positive("alpha", given->alpha));
    TRY(check_positive("beta", given->beta));
    TRY(check_positive("gamma", given->gamma));
    TRY(check_number("scale", given->scale, false));
    TRY(check_number("offset", given->offset, false));
    TRY(check_number("max", given->max, true));
    TRY(check_number("threshold", given->threshold, true));
    if (given->accuracy < 0 || given->accuracy > MAX_ACCURACY || given->accuracy % 2 != 0)
        return FAIL_ARGUMENT("accuracy is %d, and must be 2, 4, 6 or 8", given->accuracy);
    if (given->accuracy && given->scheme != STENCL_SCHEME_CENTRAL)
        return FAIL_ARGUMENT("accuracy applies only to the scheme central");
    if (given->border && given->borders)
        return FAIL_ARGUMENT("border and borders are both set: give one");
    if (given->sigma != 0 && given->sigmas)
        return FAIL_ARGUMENT("sigma and sigmas are both set: give one");
    if (given->rho != 0 && given->rhos)
        return FAIL_ARGUMENT("rho and rhos are both set: give one");
    if (given->nodata && given->missing == STENCL_MISSING_SPREAD)
        return FAIL_ARGUMENT("nodata implies missing skip, and missing is spread");
    if (given->order && given->orders)
        return FAIL_ARGUMENT("order and orders are both set: give one");
    return STENCL_OK;
}

static stencl_status read_axes(int ndim, settings *chosen)
{
    if (ndim < 1 || ndim > STENCL_MAX_DIMS)
        return FAIL_ARGUMENT("ndim is %d, and arrays have 1 to %d axes", ndim, STENCL_MAX_DIMS);
    const uint32_t all = STENCL_AXIS(ndim) - 1;
    const uint32_t axes = chosen->given.axes ? chosen->given.axes : all;
    if (axes & ~all)
        return FAIL_ARGUMENT("axes (%#x) has an axis that arrays of %d axes lack", axes, ndim);
    for (int axis = 0; axis < ndim; axis++) {
        if (!(axes & STENCL_AXIS(axis)))
            continue;
        if (chosen->axis_count == STENCIL_AXES)
            return FAIL_ARGUMENT("at most 3 of the %d axes can be filtered: choose them with axes",
                                 ndim);
        chosen->axes[chosen->axis_count++] = axis;
    }
    return STENCL_OK;
}

static stencl_status check_width(const char *name, double width, int axis)
{
    if (width >= 0 && isfinite(width))
        return STENCL_OK;
    return FAIL_ARGUMENT("%s is %s on axis %d, and must be finite and not negative", name,
                         number_text(width).text, axis);
}

static stencl_status read_lists(settings *chosen, int own)
{
    const stencl_options *given = &chosen->given;
    const stencl_border border = given->borders ? given->borders[own] : given->border;
    TRY(check_enum("border", border, STENCL_BORDER_EXTRAPOLATE));
    chosen->borders[own] = border ? border : STENCL_BORDER_CLAMP;

    const double spacing = chosen->spacing[own] = given->spacing ? given->spacing[own] : 1;
    if (spacing == 0 || !isfinite(spacing))
        return FAIL_ARGUMENT("spacing is %s on axis %d, and must be finite and not 0",
                             number_text(spacing).text, chosen->axes[own]);
    const double sigma = chosen->sigma[own] = given->sigmas ? given->sigmas[own] : given->sigma;
    TRY(check_width("sigma", sigma, chosen->axes[own]));
    chosen->smooths |= sigma > 0;
    chosen->rho[own] = given->rhos ? given->rhos[own] : given->rho;
    TRY(check_width("rho", chosen->rho[own], chosen->axes[own]));
    const int64_t order = given->orders ? given->orders[own] : given->order;
    if (order < 0 || order > 2)
        return FAIL_ARGUMENT("order is %" PRId64 " on axis %d, and must be 0, 1 or 2", order,
                             chosen->axes[own]);
    chosen->order.on[own] = (int)order;
    return STENCL_OK;
}

stencl_status settings_read(const operator_kind *kind, int ndim, const stencl_options *options,
                            settings *chosen)
{
    *chosen = (settings){.name = kind->name};
    const stencl_options *given = &chosen->given;
    TRY(sized_read(&chosen->given, sizeof chosen->given, options, "options"));
    TRY(check_each_applies(kind, given));
    TRY(check_values(given));
    TRY(read_axes(ndim, chosen));
    bool has_constant = false;
    for (int own = 0; own < chosen->axis_count; own++) {
        TRY(read_lists(chosen, own));
        has_constant |= chosen->borders[own] == STENCL_BORDER_CONSTANT;
    }
    if (given->border_value != 0 && !has_constant)
        return FAIL_ARGUMENT("border_value is %s, but no axis has the border constant",
                             number_text(given->border_value).text);
    if (chosen->smooths && (given->accuracy || given->scheme != STENCL_SCHEME_CENTRAL))
        return FAIL_ARGUMENT("sigma makes a Gaussian derivative, which has no scheme or accuracy");
    chosen->accuracy = given->accuracy ? given->accuracy : 2;
    chosen->skips = given->missing == STENCL_MISSING_SKIP || given->nodata;
    if (chosen->skips && chosen->accuracy != 2)
        return FAIL_ARGUMENT("%s takes missing skip, or nodata, only with accuracy 2", kind->name);
    return STENCL_OK;
}
