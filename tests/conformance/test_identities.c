/* What must hold mathematically. None of this uses the reference. */
#include "recipes.h"
#include "schedules.h"
#include "storage.h"

#include <math.h>

static const double spacing[] = {1.4, 0.7, 1.1};

typedef struct identity {
    const recipe *recipe;
    int rank;
    stencl_border border;
} identity;

static filter filter_of(const identity *test)
{
    filter f = {test->recipe->kind, test->rank, .options = test->recipe->options};
    f.options.spacing = spacing;
    f.options.border = test->border;
    return f;
}

/* The highest degree that the filter differentiates exactly. */
static int exact_degree(const filter *f)
{
    const int accuracy = f->options.scheme ? 1 : f->options.accuracy ? f->options.accuracy : 2;
    return accuracy + (f->kind == FILTER_LAPLACIAN);
}

/* A derivative of one axis's term of the polynomial, which has every power up to `degree`. */
static double term(int axis, const position *p, int degree, int order)
{
    const double x = (double)p->at[axis] * spacing[axis];
    double sum = 0;
    for (int power = order; power <= degree; power++) {
        const double factors[] = {1, power, power * (power - 1)};
        sum += (axis + 1) * pow(-0.25, power) * factors[order] * pow(x, power - order);
    }
    return sum;
}

static double polynomial(int rank, const position *p, int degree, int order)
{
    double sum = 0;
    for (int axis = 0; axis < rank && axis < COUNT(spacing); axis++)
        sum += term(axis, p, degree, order);
    return sum;
}

static void assert_near(double actual, double expected)
{
    if (!(fabs(actual - expected) <= 1e-9))
        fail_msg("%.17g is not %.17g", actual, expected);
}

static void exact_on_polynomials(void **state)
{
    need_float64();
    filter f = filter_of(*state);
    const bool laplacian = f.kind == FILTER_LAPLACIAN;
    f.options.result = laplacian ? 0 : STENCL_RESULT_COMPONENTS;
    const int degree = exact_degree(&f);

    /* The margin is wider than any of the filters, so no border is read. */
    const int64_t margin[] = {8, 8, 8};
    const int64_t inner[] = {3, 4, 5};
    const int64_t whole[] = {19, 20, 21};
    storage input = storage_dense_output(filter_input(&f, STENCL_FLOAT64, whole));
    position p = {0};
    do {
        const position from_inner = {{p.at[0] - 8, p.at[1] - 8, p.at[2] - 8}};
        element_write(&input.view, &p, polynomial(f.ndim, &from_inner, degree, 0));
    } while (position_next(&p, f.ndim, whole));
    assert_ok(stencl_array_region(&input.view, margin, inner));

    storage output =
        storage_dense_output(filter_output(&f, f.options.result, STENCL_FLOAT64, inner));
    assert_ok(filter_run(native_context(), &f, &input.view, &output.view));
    do {
        if (laplacian)
            assert_near(element_read(&output.view, &p), polynomial(f.ndim, &p, degree, 2));
        for (int k = 0; k < f.ndim && k < COUNT(spacing) && !laplacian; k++) {
            const stencl_array component = array_component(&output.view, STENCL_LAYOUT_PLANAR, k);
            assert_near(element_read(&component, &p), term(k, &p, degree, 1));
        }
    } while (position_next(&p, f.ndim, inner));
    storage_release(&input);
    storage_release(&output);
}

/* The inner product of `other` with the filter of `input`. */
static double filtered_dot(const filter *f, const storage *input, const storage *other)
{
    const stencl_array *view = &other->view;
    storage output =
        storage_dense_output(stencl_host_array(NULL, STENCL_FLOAT64, view->ndim, view->shape));
    assert_ok(filter_run(native_context(), f, &input->view, &output.view));
    double sum = 0;
    position p = {0};
    do
        sum += element_read(&output.view, &p) * element_read(view, &p);
    while (position_next(&p, view->ndim, view->shape));
    storage_release(&output);
    return sum;
}

static void divergence_is_minus_the_adjoint(void **state)
{
    need_float64();
    static const int64_t grids[][MAX_FILTERED_AXES] = {
        {1, 1, 1}, {2, 3, 1}, {3, 1, 2}, {13, 9, 11}};
    const filter divergence = filter_of(*state);
    filter gradient = divergence;
    gradient.kind = FILTER_GRADIENT;
    uint64_t random = suite.seed;
    for (int i = 0; i < COUNT(grids); i++) {
        storage u = storage_dense_output(filter_input(&gradient, STENCL_FLOAT64, grids[i]));
        storage p = storage_dense_output(filter_input(&divergence, STENCL_FLOAT64, grids[i]));
        array_randomize(&u.view, 1, &random);
        array_randomize(&p.view, 1, &random);
        assert_near(filtered_dot(&gradient, &u, &p), -filtered_dot(&divergence, &p, &u));
        storage_release(&u);
        storage_release(&p);
    }
}

/* These are facts about weights, and the sweeps tie each device's bits to the host's. So a device
 * that has to compile gets a sample. */
static void add_identity(CMUnitTestFunction test, const char *name, identity which)
{
    static int count;
    if (count++ % 13 == 4 || suite.everything)
        suite_add(test, &which, sizeof which, "%s/%s,%dd,border-%d", name, which.recipe->name,
                  which.rank, (int)which.border);
}

void add_identities(void)
{
    for (const recipe *r = recipes; r < recipes + recipe_count; r++)
        for (int rank = 1; rank <= MAX_FILTERED_AXES; rank++) {
            if (r->kind < FILTER_DIVERGENCE && !r->options.unnormalized)
                add_identity(exact_on_polynomials, "exact_on_polynomials",
                             (identity){r, rank, STENCL_BORDER_CLAMP});
            for (stencl_border border = STENCL_BORDER_CLAMP;
                 border <= STENCL_BORDER_WRAP && r->kind == FILTER_DIVERGENCE; border++)
                add_identity(divergence_is_minus_the_adjoint, "divergence_is_minus_the_adjoint",
                             (identity){r, rank, border});
        }
}
