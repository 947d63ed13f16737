#include "solve/problem.h"

#include "base/integers.h"
#include "base/sized.h"
#include "base/text.h"
#include "ops/operator.h"
#include "solve/arrays.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { DEFAULT_RESTART = 30, MULTIGRID_PATIENCE = 30 };

/* Where the last axis is shorter, the longest one takes its place, since rows are padded. */
enum { SHORT_ROW = 32 };

/* No device has the memory, and sizes in bytes could overflow. */
static const int64_t TOO_MANY_POINTS = (int64_t)1 << 50;

const char *const given_names[GIVEN_COUNT] = {"conductivity", "fixed", "values", "absorption"};

/* Beyond this, the rounding in a float32 cycle costs more iterations than its speed is worth. */
static const double FLOAT32_CYCLE_CONDITION = 1e9;

double dtype_epsilon(stencl_dtype dtype)
{
    return dtype == STENCL_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
}

double dtype_noise(stencl_dtype dtype)
{
    return dtype == STENCL_FLOAT32 ? 8 * FLT_EPSILON : 512 * DBL_EPSILON;
}

stencl_status problem_check_type(const stencl_context *context, stencl_dtype dtype)
{
    const stencl_device_info *info = &context->device.info;
    if (dtype != STENCL_FLOAT64 && dtype != STENCL_FLOAT32)
        return FAIL_ARGUMENT("u must be float64 or float32, not %s",
                             stencl_dtype_name(dtype) ? stencl_dtype_name(dtype) : "of no type");
    if (dtype == STENCL_FLOAT64 && !info->has_float64)
        return FAIL(STENCL_ERROR_UNSUPPORTED, "%s has no float64: solve in float32", info->name);
    return STENCL_OK;
}

bool problem_solves_along(const problem *posed, int axis)
{
    return (posed->options.axes & STENCL_AXIS(axis)) != 0;
}

static stencl_status read_axis(int index, problem *posed)
{
    const stencl_solver_options *options = &posed->options;
    lattice_axis *axis = &posed->mesh.axes[index];
    axis->border = options->borders ? options->borders[index] : options->border;
    if (axis->border == STENCL_BORDER_DEFAULT)
        axis->border = STENCL_BORDER_CONSTANT;
    if (axis->border != STENCL_BORDER_CONSTANT && axis->border != STENCL_BORDER_CLAMP &&
        axis->border != STENCL_BORDER_WRAP)
        return FAIL_ARGUMENT("the border of axis %d is no boundary condition: use constant "
                             "(Dirichlet), clamp (Neumann) or wrap (periodic)",
                             index);

    const double spacing = options->spacing ? options->spacing[index] : 1;
    if (!isfinite(spacing) || spacing <= 0)
        return FAIL_ARGUMENT("spacing[%d] is %s, but must be finite and positive", index,
                             number_text(spacing).text);
    axis->weight = 1 / (spacing * spacing);
    const double limit = posed->wide_dtype == STENCL_FLOAT64 ? 1e300 : 1e36;
    if (axis->weight > limit || axis->weight < 1 / limit)
        return FAIL_ARGUMENT("spacing[%d] is %s, whose square is beyond the range of %s", index,
                             number_text(spacing).text, stencl_dtype_name(posed->wide_dtype));
    /* A lone point that is its own neighbour has no second difference. */
    if (axis->size == 1 && axis->border != STENCL_BORDER_CONSTANT)
        axis->weight = 0;
    return STENCL_OK;
}

static stencl_status read_shape(int ndim, const int64_t *shape, problem *posed)
{
    uint32_t *axes = &posed->options.axes;
    if (ndim < 1 || ndim > (*axes ? STENCL_MAX_DIMS : STENCIL_AXES))
        return FAIL_ARGUMENT("the solver takes 1 to 3 axes, not %d; with axes to choose them, "
                             "arrays may have up to %d",
                             ndim, STENCL_MAX_DIMS);
    REQUIRE(shape);
    if (posed->options.reserved)
        return FAIL(STENCL_ERROR_UNSUPPORTED, "reserved is not 0");
    if (*axes >> ndim)
        return FAIL_ARGUMENT("axes (%#x) has an axis that arrays of %d axes lack", *axes, ndim);
    *axes = *axes ? *axes : STENCL_AXIS(ndim) - 1;
    posed->ndim = ndim;
    posed->points = 1;
    int64_t elements = 1;
    for (int axis = 0; axis < ndim; axis++) {
        if (shape[axis] < 1)
            return FAIL_ARGUMENT("shape[%d] is %lld, but the solver needs a point on every axis",
                                 axis, (long long)shape[axis]);
        if (!checked_multiply(elements, shape[axis], &elements))
            return FAIL_ARGUMENT("the number of points overflows 64 bits");
        posed->shape[axis] = shape[axis];
        if (!problem_solves_along(posed, axis))
            continue;
        if (posed->mesh.ndim == STENCIL_AXES)
            return FAIL_ARGUMENT("axes chooses more than the 3 that the solver takes");
        posed->points *= shape[axis];
        posed->axes[posed->mesh.ndim] = axis;
        posed->mesh.axes[posed->mesh.ndim++].size = shape[axis];
    }
    posed->batch_count = elements / posed->points;
    if (elements > TOO_MANY_POINTS)
        return FAIL(STENCL_ERROR_MEMORY, "the solver needs more memory than any device has");
    return STENCL_OK;
}

static stencl_status read_mesh(problem *posed)
{
    if (posed->options.borders && posed->options.border)
        return FAIL_ARGUMENT("border and borders are both set");
    if (!isfinite(posed->options.border_value))
        return FAIL_ARGUMENT("border_value is not finite");
    lattice_axis *axes = posed->mesh.axes;
    const int last = posed->mesh.ndim - 1;
    int along_rows = last;
    for (int axis = 0; axis <= last; axis++) {
        TRY(read_axis(axis, posed));
        if (axes[last].size < SHORT_ROW && axes[axis].size > axes[along_rows].size)
            along_rows = axis;
    }
    const lattice_axis chosen = axes[along_rows];
    const int theirs = posed->axes[along_rows];
    axes[along_rows] = axes[last];
    posed->axes[along_rows] = posed->axes[last];
    axes[last] = chosen;
    posed->axes[last] = theirs;
    if (chosen.size > LONGEST_AXIS || posed->points / chosen.size > LONGEST_AXIS)
        return FAIL(STENCL_ERROR_UNSUPPORTED, "the solver takes up to %d rows of up to %d points",
                    LONGEST_AXIS, LONGEST_AXIS);
    return STENCL_OK;
}

static stencl_status read_domain(const stencl_context *context, problem *posed)
{
    const stencl_solver_options *options = &posed->options;
    const stencl_array *const arrays[GIVEN_COUNT] = {options->conductivity, options->fixed,
                                                     options->values, options->absorption};
    if (!isfinite(options->uniform_value))
        return FAIL_ARGUMENT("values is %s, but must be finite",
                             number_text(options->uniform_value).text);
    if (!isfinite(options->uniform_absorption) || options->uniform_absorption < 0)
        return FAIL_ARGUMENT("absorption is %s, but must be finite and not negative",
                             number_text(options->uniform_absorption).text);
    if (options->values && options->uniform_value != 0)
        return FAIL_ARGUMENT("values and uniform_value are both set");
    if (options->absorption && options->uniform_absorption != 0)
        return FAIL_ARGUMENT("absorption and uniform_absorption are both set");
    if (!options->fixed && (options->values || options->uniform_value != 0))
        return FAIL_ARGUMENT("values are for the cells that fixed marks, but fixed is not set");
    posed->is_domain = options->uniform_absorption > 0;
    for (int index = 0; index < GIVEN_COUNT; index++) {
        posed->is_domain |= arrays[index] != NULL;
        if (arrays[index])
            TRY(array_check(context, posed, arrays[index], given_names[index], true, false,
                            &posed->given[index]));
    }
    return STENCL_OK;
}

static stencl_status read_stencil_operator(const stencl_context *context, problem *posed)
{
    const stencl_operator *op = posed->options.op;
    if (posed->options.apply)
        return FAIL_ARGUMENT("op and apply are both set");
    if (op->context != context)
        return FAIL_ARGUMENT("op belongs to another context");
    if (op->total_count > 0)
        return FAIL_ARGUMENT("op has sums, minima or maxima, which a solver has no place for");
    if (op->input_count != 1 || op->output_count != 1 || op->components[0] || op->components[1])
        return FAIL_ARGUMENT("op must take one array and give one, with no components");
    if (op->ndim != posed->mesh.ndim)
        return FAIL_ARGUMENT("op is for %d axes, but the grid has %d", op->ndim, posed->mesh.ndim);
    const int count = op->stencil.run_scalar_count;
    if (count > 0 && !posed->options.scalars)
        return FAIL_ARGUMENT("scalars is NULL, but op takes %d", count);
    for (int index = 0; index < count; index++)
        posed->scalars[index] = posed->options.scalars[index];
    return STENCL_OK;
}

static stencl_status read_operator(const stencl_context *context, problem *posed)
{
    const stencl_solver_options *options = &posed->options;
    if ((unsigned)options->preconditioner > STENCL_PRECONDITIONER_NONE)
        return FAIL_ARGUMENT("%d is not a preconditioner", (int)options->preconditioner);
    posed->is_laplacian = !options->op && !options->apply;
    posed->has_multigrid = options->preconditioner == STENCL_PRECONDITIONER_DEFAULT
                               ? posed->is_laplacian
                               : options->preconditioner == STENCL_PRECONDITIONER_MULTIGRID;
    if (options->scalars && !options->op)
        return FAIL_ARGUMENT("scalars is set, but op is not");
    if (posed->is_laplacian)
        return STENCL_OK;
    if (posed->is_domain)
        return FAIL_ARGUMENT("conductivity, fixed and absorption are not for your own operator");
    if (options->border_value != 0)
        return FAIL_ARGUMENT("border_value is for the Laplacian, not for your own operator");
    if (!posed->has_multigrid && (options->border || options->borders || options->spacing))
        return FAIL_ARGUMENT("with your own operator, borders and spacing only describe the "
                             "multigrid preconditioner, which is off");
    return options->op ? read_stencil_operator(context, posed) : STENCL_OK;
}

/* With no preconditioner, news crosses the grid at a point an iteration, and the residual may not
 * fall before it has. Nothing is known of the caller's operator but the limit that they set. */
static int64_t choose_patience(const problem *posed, double condition)
{
    const int64_t crossing = (int64_t)fmin(sqrt(condition), fmin((double)posed->points, 1e15));
    /* Walls and contrasts leave modes that the multigrid does not see, and paths that wind. */
    if (posed->is_domain)
        return 100 + 20 * crossing;
    if (posed->is_laplacian)
        return posed->has_multigrid ? MULTIGRID_PATIENCE : 100 + 4 * crossing;
    return max64(100 + 20 * crossing, posed->options.max_iterations / 10);
}

static stencl_status read_method(problem *posed)
{
    stencl_solver_options *options = &posed->options;
    if ((unsigned)options->method > STENCL_METHOD_GMRES)
        return FAIL_ARGUMENT("%d is not a method", (int)options->method);
    if (!isfinite(options->tolerance) || options->tolerance < 0)
        return FAIL_ARGUMENT("tolerance is %s, but must be finite and positive",
                             number_text(options->tolerance).text);
    if (options->max_iterations < 0)
        return FAIL_ARGUMENT("max_iterations is %lld, but must be positive",
                             (long long)options->max_iterations);
    if (options->restart < 0 || options->restart > MAX_RESTART)
        return FAIL_ARGUMENT("restart is %d, but must be from 1 to %d", (int)options->restart,
                             MAX_RESTART);
    if (options->restart && options->method != STENCL_METHOD_GMRES)
        return FAIL_ARGUMENT("restart is for the method gmres");

    posed->accepts_rounding = options->tolerance == 0 && posed->dtype == STENCL_FLOAT32;
    if (options->tolerance == 0)
        options->tolerance = posed->accepts_rounding ? 1e-6 : 1e-8;
    if (options->max_iterations == 0)
        options->max_iterations = 1000 + 10 * min64(posed->points, INT32_MAX);
    options->restart =
        (int32_t)min64(options->restart ? options->restart : DEFAULT_RESTART, posed->points);
    return STENCL_OK;
}

stencl_status problem_read(const stencl_context *context, stencl_dtype dtype, int ndim,
                           const int64_t *shape, const stencl_solver_options *options,
                           problem *posed)
{
    *posed = (problem){0};
    TRY(sized_read(&posed->options, sizeof posed->options, options, "options"));
    TRY(problem_check_type(context, dtype));
    posed->dtype = dtype;
    posed->wide_dtype = context->device.info.has_float64 ? STENCL_FLOAT64 : STENCL_FLOAT32;
    TRY(read_shape(ndim, shape, posed));
    TRY(read_mesh(posed));
    TRY(read_domain(context, posed));
    TRY(read_operator(context, posed));
    TRY(read_method(posed));
    stencl_solver_options *kept = &posed->options;
    kept->borders = NULL;
    kept->spacing = kept->scalars = NULL;
    kept->conductivity = kept->fixed = kept->values = kept->absorption = NULL;
    return STENCL_OK;
}

static stencl_status choose_units(problem *posed, double conductivity, double absorption)
{
    double heaviest = 0;
    for (int axis = 0; axis < posed->mesh.ndim; axis++)
        heaviest = fmax(heaviest, posed->mesh.axes[axis].weight);
    const int weight_exponent = heaviest > 0 ? ilogb(heaviest) : 0;
    int exponent = weight_exponent + (conductivity > 0 ? ilogb(conductivity) : 0);
    if (absorption > 0 && conductivity > 0)
        exponent = (int)max64(exponent, ilogb(absorption));
    const int limit = -(posed->wide_dtype == STENCL_FLOAT64 ? DBL_MIN_EXP : FLT_MIN_EXP);
    if (abs(exponent) > limit || abs(exponent - weight_exponent) > limit)
        return FAIL_ARGUMENT("conductivity up to %s and absorption up to %s are, at this spacing, "
                             "beyond the range of %s",
                             number_text(conductivity).text, number_text(absorption).text,
                             stencl_dtype_name(posed->wide_dtype));
    posed->unit_exponent = -exponent;
    posed->conductivity_scale = ldexp(1, weight_exponent - exponent);
    posed->unit_mesh = posed->mesh;
    for (int axis = 0; axis < posed->mesh.ndim; axis++)
        posed->unit_mesh.axes[axis].weight *= ldexp(1, -weight_exponent);
    return STENCL_OK;
}

stencl_status problem_settle(problem *posed, extremes conductivity, extremes absorption)
{
    TRY(choose_units(posed, conductivity.most, absorption.most));
    const spectrum all = lattice_spectrum(&posed->unit_mesh);
    posed->gain = all.high * (conductivity.most * posed->conductivity_scale) +
                  ldexp(absorption.most, posed->unit_exponent);
    const double contrast = conductivity.most > 0 ? conductivity.most / conductivity.least : 1;
    double condition = (all.high > 0 ? all.high / all.low : 1) * contrast;
    if (absorption.most > 0)
        condition = fmax(condition, posed->gain / ldexp(absorption.least, posed->unit_exponent));
    posed->patience = choose_patience(posed, condition);
    /* CG bears a preconditioner that is linear only to float32's precision. */
    const bool narrow = posed->options.method == STENCL_METHOD_CG && posed->is_laplacian &&
                        posed->has_multigrid && condition < FLOAT32_CYCLE_CONDITION;
    posed->cycle_dtype = narrow ? STENCL_FLOAT32 : posed->dtype;
    return STENCL_OK;
}
