#include "trial.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

const stencl_method all_methods[3] = {STENCL_METHOD_CG, STENCL_METHOD_BICGSTAB,
                                      STENCL_METHOD_GMRES};

int quick_context_setup(void **state)
{
    stencl_context *context;
    const char *selector = getenv("STENCL_DEVICE");
    assert_ok(stencl_context_create(selector && *selector ? selector : "host", &context));
    *state = context;
    return 0;
}

void check_near(double value, double expected, double margin, const char *text, const char *file,
                int line)
{
    if (fabs(value - expected) <= margin)
        return;
    print_error("%s is %.12g, not from %.12g to %.12g\n", text, value, expected - margin,
                expected + margin);
    _fail(file, line);
}

static stencl_border border_of(int letter)
{
    if (letter == 'N')
        return STENCL_BORDER_CLAMP;
    return letter == 'P' ? STENCL_BORDER_WRAP : STENCL_BORDER_CONSTANT;
}

void trial_begin(trial *t)
{
    t->count = 1;
    for (t->ndim = 0; t->ndim < 3 && t->shape[t->ndim] > 0; t->ndim++) {
        t->count *= t->shape[t->ndim];
        t->border_list[t->ndim] = border_of(t->borders ? t->borders[t->ndim] : 'D');
        if (t->spacing[t->ndim] == 0)
            t->spacing[t->ndim] = 1;
    }
    t->options.struct_size = sizeof t->options;
    if (!(t->options.op || t->options.apply) ||
        t->options.preconditioner == STENCL_PRECONDITIONER_MULTIGRID) {
        t->options.borders = t->border_list;
        t->options.spacing = t->spacing;
    }
    t->f = calloc((size_t)t->count, sizeof *t->f);
    t->u = calloc((size_t)t->count, sizeof *t->u);
    if (!t->f || !t->u)
        abort();
    uint64_t state = 1;
    for (int64_t i = 0; i < t->count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        t->f[i] = ldexp((double)(state >> 11), -52) - 0.5;
    }
}

void trial_end(trial *t)
{
    free(t->f);
    free(t->u);
}

void trial_fill(trial *t, double value)
{
    for (int64_t i = 0; i < t->count; i++)
        t->f[i] = value;
}

stencl_status trial_solve(stencl_context *context, trial *t)
{
    float *narrow = calloc((size_t)t->count, sizeof *narrow);
    if (!narrow)
        abort();
    const stencl_array f = stencl_host_array(t->f, STENCL_FLOAT64, t->ndim, t->shape);
    const stencl_array wide = stencl_host_array(t->u, STENCL_FLOAT64, t->ndim, t->shape);
    const stencl_array u =
        t->float32 ? stencl_host_array(narrow, STENCL_FLOAT32, t->ndim, t->shape) : wide;
    t->result.struct_size = sizeof t->result;
    const stencl_status status =
        stencl_poisson(context, &f, t->has_guess ? &wide : NULL, &u, &t->options, &t->result);
    for (int64_t i = 0; t->float32 && i < t->count; i++)
        t->u[i] = narrow[i];
    free(narrow);
    return status;
}

static int64_t stride_of(const trial *t, int axis)
{
    int64_t stride = 1;
    while (++axis < t->ndim)
        stride *= t->shape[axis];
    return stride;
}

int64_t trial_position(const trial *t, int64_t index, int axis)
{
    return index / stride_of(t, axis) % t->shape[axis];
}

long double trial_neighbour(const trial *t, const double *u, int64_t index, int axis, int step)
{
    const int64_t size = t->shape[axis];
    const int64_t position = trial_position(t, index, axis);
    int64_t target = position + step;
    if (target < 0 || target >= size) {
        if (t->border_list[axis] == STENCL_BORDER_CONSTANT)
            return t->options.border_value;
        target = t->border_list[axis] == STENCL_BORDER_WRAP ? (target + size) % size : position;
    }
    return u ? u[index + (target - position) * stride_of(t, axis)] : 0;
}

static long double operator_at(const trial *t, const double *u, int64_t index, double drift)
{
    const long double centre = u ? u[index] : 0;
    long double total = -drift * (centre - trial_neighbour(t, u, index, t->ndim - 1, -1));
    for (int axis = 0; axis < t->ndim; axis++) {
        const long double below = trial_neighbour(t, u, index, axis, -1);
        const long double above = trial_neighbour(t, u, index, axis, 1);
        total += ((below - centre) + (above - centre)) / t->spacing[axis] / t->spacing[axis];
    }
    return total;
}

static bool is_singular(const trial *t)
{
    bool singular = !t->options.op && !t->options.apply;
    for (int axis = 0; axis < t->ndim; axis++)
        singular &= t->border_list[axis] != STENCL_BORDER_CONSTANT;
    return singular;
}

static long double mean_of(const trial *t, const double *values)
{
    long double mean = 0;
    for (int64_t i = 0; i < t->count; i++)
        mean += values[i] / (long double)t->count;
    return mean;
}

static double largest_of(const trial *t, const double *values)
{
    double largest = 0;
    for (int64_t i = 0; i < t->count; i++)
        largest = fmax(largest, fabs(values[i]));
    return largest;
}

double trial_residual(const trial *t, double drift)
{
    const long double mean = is_singular(t) ? mean_of(t, t->f) : 0;
    const long double unit = largest_of(t, t->f) > 0 ? largest_of(t, t->f) : 1;
    long double left = 0;
    long double whole = 0;
    for (int64_t i = 0; i < t->count; i++) {
        const long double r = (t->f[i] - mean - operator_at(t, t->u, i, drift)) / unit;
        const long double b = (t->f[i] - mean - operator_at(t, NULL, i, drift)) / unit;
        left += r * r;
        whole += b * b;
    }
    return left == 0 ? 0 : (double)sqrtl(left / whole);
}

static void check_residual(const trial *t)
{
    const double residual = trial_residual(t, 0);
    assert_near(t->result.residual, residual, 1e-3 * residual + 1e-13);
}

void trial_converge(stencl_context *context, trial *t)
{
    const stencl_status status = trial_solve(context, t);
    if (status != STENCL_OK)
        print_error("shape %d %d %d, borders %s, method %d\n", (int)t->shape[0], (int)t->shape[1],
                    (int)t->shape[2], t->borders ? t->borders : "D", (int)t->options.method);
    assert_ok(status);
    assert_int_equal(t->result.stop, STENCL_STOP_CONVERGED);
    assert_true(t->result.converged);
    if (t->options.tolerance > 0 || !t->float32)
        assert_near(t->result.tolerance, t->options.tolerance > 0 ? t->options.tolerance : 1e-8, 0);
    assert_at_most(t->result.residual, t->result.tolerance);
    check_residual(t);

    const double epsilon = t->float32 ? FLT_EPSILON : 64 * DBL_EPSILON;
    assert_near(t->result.removed_mean, is_singular(t) ? (double)mean_of(t, t->f) : 0,
                1e-14 * largest_of(t, t->f));
    if (is_singular(t))
        assert_near((double)mean_of(t, t->u), 0, epsilon * largest_of(t, t->u));
}

void trial_stop(stencl_context *context, trial *t, stencl_stop stop, const char *words)
{
    assert_fails(
        trial_solve(context, t),
        stop == STENCL_STOP_CANCELLED ? STENCL_ERROR_CANCELLED : STENCL_ERROR_NOT_CONVERGED, words);
    assert_int_equal(t->result.stop, stop);
    assert_false(t->result.converged);
    if (!t->options.op && !t->options.apply && stop != STENCL_STOP_NOT_FINITE)
        check_residual(t);
}
