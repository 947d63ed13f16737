/* The solver's answers, and how few iterations they take. */
#include "trial.h"

#include <math.h>

static const double PI = 3.14159265358979323846;

static void every_method_solves_the_unit_square(void **state)
{
    for (int index = 0; index < 2 * COUNT(all_methods); index++) {
        trial t = {.shape = {10, 10}, .spacing = {1.0 / 11, 1.0 / 11}};
        t.options.method = all_methods[index / 2];
        t.options.preconditioner = index % 2 ? STENCL_PRECONDITIONER_NONE : 0;
        trial_begin(&t);
        trial_fill(&t, -1);
        trial_converge(*state, &t);
        assert_near(t.u[44], 0.0721729038, 1e-9);
        assert_near(t.u[0], 0.0110944113, 1e-9);
        trial_end(&t);
    }
}

static void neumann_line_loses_its_mean(void **state)
{
    for (int mean = 0; mean <= 5; mean += 5) {
        trial t = {.shape = {3}, .borders = "N"};
        trial_begin(&t);
        for (int i = 0; i < 3; i++)
            t.f[i] = mean + 1 - i;
        trial_converge(*state, &t);
        assert_near(t.result.removed_mean, mean, 1e-15);
        for (int i = 0; i < 3; i++)
            assert_near(t.u[i], i - 1, 1e-7);
        trial_end(&t);
    }
}

/* The largest error for a product of waves that fits the borders of the unit cube. */
static double manufactured_error(stencl_context *context, const char *borders, int steps)
{
    trial t = {.borders = borders, .options.tolerance = 1e-10};
    for (int axis = 0; borders[axis]; axis++) {
        t.shape[axis] = steps * (axis + 1) - (borders[axis] == 'D');
        t.spacing[axis] = 1.0 / (steps * (axis + 1));
    }
    trial_begin(&t);
    const double eigenvalue = -4 * PI * PI * t.ndim;
    trial_fill(&t, eigenvalue);
    for (int64_t i = 0; i < t.count; i++)
        for (int axis = 0; axis < t.ndim; axis++) {
            const double position = (double)trial_position(&t, i, axis);
            const double turn = 2 * PI * t.spacing[axis];
            t.f[i] *=
                borders[axis] == 'D' ? sin(turn * (position + 1)) : cos(turn * (position + 0.5));
        }
    trial_converge(context, &t);
    double error = 0;
    for (int64_t i = 0; i < t.count; i++)
        error = fmax(error, fabs(t.u[i] - t.f[i] / eigenvalue));
    trial_end(&t);
    return error;
}

static void manufactured_solutions_converge_at_second_order(void **state)
{
    const char *const cases[] = {"D", "DD", "NN", "PP", "DNP"};
    for (int index = 0; index < COUNT(cases); index++) {
        const double coarse = manufactured_error(*state, cases[index], 16);
        assert_near(log2(coarse / manufactured_error(*state, cases[index], 32)), 2, 0.05);
    }
}

static void any_grid_takes_few_iterations(void **state)
{
    const trial grids[] = {
        {.shape = {1}},
        {.shape = {2}},
        {.shape = {1009}},
        {.shape = {1, 1}},
        {.shape = {128, 128}},
        {.shape = {127, 251}},
        {.shape = {129, 65}},
        {.shape = {1, 997}},
        {.shape = {997, 2}},
        {.shape = {3, 1201}},
        {.shape = {101, 103}, .spacing = {4, 1}},
        {.shape = {101, 103}, .spacing = {1, 1.28}},
        {.shape = {5, 499}, .spacing = {1, 4}},
        {.shape = {61, 67}, .spacing = {0.01, 1}},
        {.shape = {2, 2, 2}},
        {.shape = {31, 37, 29}},
        {.shape = {33, 17, 40}, .spacing = {4, 1, 1}},
        {.shape = {23, 24, 25}, .spacing = {1, 4, 4}},
        {.shape = {211, 1, 3}},
        {.shape = {2, 53, 59}},
    };
    const char *const borders[] = {"DDD", "NNN", "PPP", "NDP"};
    for (int index = 0; index < COUNT(grids) * COUNT(borders); index++) {
        trial t = grids[index / COUNT(borders)];
        t.borders = borders[index % COUNT(borders)];
        trial_begin(&t);
        trial_converge(*state, &t);
        assert_in_range(t.result.iterations, 0, 12);
        trial_end(&t);
    }
}

static void every_method_takes_every_border_in_both_types(void **state)
{
    const char *const borders[] = {"DD", "NN", "PD"};
    for (int index = 0; index < 4 * COUNT(all_methods) * COUNT(borders); index++) {
        const bool plain = index / 2 % 2;
        trial t = {.shape = {23, 30}, .spacing = {0.5, 0.25}, .float32 = index % 2};
        t.options.preconditioner = plain ? STENCL_PRECONDITIONER_NONE : 0;
        t.options.method = all_methods[index / 4 % COUNT(all_methods)];
        t.borders = borders[index / 4 / COUNT(all_methods)];
        trial_begin(&t);
        trial_converge(*state, &t);
        assert_in_range(t.result.iterations, plain ? 21 : 1, plain ? 1000 : 12);
        assert_at_most(t.result.tolerance, 1e-3);
        trial_end(&t);
    }
}

static void a_border_value_is_the_solution_of_no_source(void **state)
{
    trial t = {.shape = {19, 26}, .borders = "ND", .spacing = {3, 0.5}, .options.border_value = 7};
    trial_begin(&t);
    trial_converge(*state, &t);
    trial_fill(&t, 0);
    trial_converge(*state, &t);
    for (int64_t i = 0; i < t.count; i++)
        assert_near(t.u[i], 7, 1e-6);
    trial_end(&t);
}

static void nothing_to_solve_gives_zero(void **state)
{
    for (int periodic = 0; periodic < 2; periodic++) {
        trial t = {.shape = {7, 11}, .borders = periodic ? "PP" : "DD", .has_guess = true};
        trial_begin(&t);
        trial_fill(&t, periodic ? 0.1 : 0);
        t.u[5] = 3;
        assert_ok(trial_solve(*state, &t));
        assert_int_equal(t.result.iterations, 0);
        assert_near(t.result.residual, 0, 0);
        assert_near(t.result.removed_mean, t.f[0], 0);
        for (int64_t i = 0; i < t.count; i++)
            assert_near(t.u[i], 0, 0);
        trial_end(&t);
    }
}

static void units_do_not_matter(void **state)
{
    const struct {
        double f, spacing;
        bool float32;
    } units[] = {{1e300, 1, false},     {1e307, 1e-3, false}, {1e-300, 1, false},
                 {1e-310, 1e10, false}, {1, 1e-120, false},   {1, 1e120, false},
                 {1e33, 1, true},       {1e-30, 1, true},     {1e50, 1e-25, true}};
    for (int index = 0; index < 2 * COUNT(units); index++) {
        const double spacing = units[index / 2].spacing;
        trial t = {.shape = {30, 41}, .spacing = {spacing, spacing}};
        t.borders = index % 2 ? "NN" : "DD";
        t.float32 = units[index / 2].float32;
        trial_begin(&t);
        for (int64_t i = 0; i < t.count; i++)
            t.f[i] *= units[index / 2].f;
        trial_converge(*state, &t);
        assert_in_range(t.result.iterations, 1, 10);
        assert_at_most(t.result.residual, 1e-4);
        trial_end(&t);
    }
}

static void float32_by_default_is_as_good_as_the_type_allows(void **state)
{
    trial wide = {.shape = {400, 400}};
    trial narrow = {.shape = {400, 400}, .float32 = true};
    trial_begin(&wide);
    trial_begin(&narrow);
    trial_converge(*state, &wide);
    trial_converge(*state, &narrow);
    assert_true(narrow.result.residual > 1e-6);
    assert_at_most(narrow.result.tolerance, 20 * narrow.result.residual);
    assert_in_range(narrow.result.iterations, 1, 10);
    for (int64_t i = 0; i < wide.count; i++)
        assert_near(narrow.u[i], wide.u[i], 2e-6 * fabs(wide.u[200 * 400 + 200]));
    trial_end(&wide);
    trial_end(&narrow);
}

static void a_guess_saves_iterations(void **state)
{
    for (int singular = 0; singular < 2; singular++) {
        trial t = {.shape = {50, 60}, .borders = singular ? "NN" : "DD"};
        trial_begin(&t);
        trial_converge(*state, &t);
        const int64_t from_zero = t.result.iterations;
        t.has_guess = true;
        for (int64_t i = 0; i < t.count; i++)
            t.u[i] += 5 * singular;
        trial_converge(*state, &t);
        assert_int_equal(t.result.iterations, 0);
        t.f[1234] += 1e-4;
        trial_converge(*state, &t);
        assert_in_range(t.result.iterations, 1, from_zero - 2);
        t.u[77] = 1e40;
        trial_converge(*state, &t);
        trial_end(&t);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_solves_the_unit_square),
        cmocka_unit_test(neumann_line_loses_its_mean),
        cmocka_unit_test(manufactured_solutions_converge_at_second_order),
        cmocka_unit_test(any_grid_takes_few_iterations),
        cmocka_unit_test(every_method_takes_every_border_in_both_types),
        cmocka_unit_test(a_border_value_is_the_solution_of_no_source),
        cmocka_unit_test(nothing_to_solve_gives_zero),
        cmocka_unit_test(units_do_not_matter),
        cmocka_unit_test(float32_by_default_is_as_good_as_the_type_allows),
        cmocka_unit_test(a_guess_saves_iterations),
    };
    return cmocka_run_group_tests(tests, quick_context_setup, context_teardown);
}
