/* Shapes at the extremes. */
#include "schedules.h"
#include "storage.h"
#include "trial.h"

#include <stdio.h>

static void run_named(void **state, const char *levels, const int64_t *sizes)
{
    variant_name name;
    (void)snprintf(name.text, sizeof name.text, "%s,%s", levels,
                   schedule_names[*(const schedule *)*state]);
    variant v;
    assert_true(variant_from_name(name.text, &v));
    trial_run(&v, sizes, 0);
}

static const char laplacian_2d[] =
    "laplacian,2d,usual,clamp,unit,plain,float32,float32,alone,dense,dense";
static const char sobel_3d[] = "sobel,3d,usual,wrap,unit,plain,float32,float32,alone,dense,dense";

static void a_million_short_rows(void **state)
{
    run_named(state, laplacian_2d, (const int64_t[]){1, 1100000, 2});
}

/* In a large array of such rows, kernels run along another axis. */
static void blurred_rows_of_three(void **state)
{
    run_named(state, "gaussian,2d,usual,symmetric,unit,plain,float32,float32,alone,dense,dense",
              (const int64_t[]){1, 30011, 3});
}

static void rows_of_three_with_every_border(void **state)
{
    const variant *chosen = *state;
    const int64_t sizes[] = {chosen->level[RANK] == 2 ? 5 : 1,
                             chosen->level[RANK] == 2 ? 4500 : 22003, 3};
    uint64_t random = suite.seed * MAX_RECIPES + chosen->level[RECIPE];
    for (int border = 0; border < factor_levels(BORDER); border++) {
        variant v = variant_with_border(chosen, border, &random);
        v.level[BATCH] = 0;
        trial_run(&v, sizes, border);
    }
}

static void two_long_rows(void **state)
{
    run_named(state, laplacian_2d, (const int64_t[]){1, 2, 1100001});
}

static void many_tiles_on_every_axis(void **state)
{
    run_named(state, sobel_3d, (const int64_t[]){67, 35, 1032});
}

static void many_small_planes(void **state)
{
    run_named(state, sobel_3d, (const int64_t[]){70001, 2, 8});
}

static void an_empty_array_is_no_work(void **state)
{
    const float input[6] = {0};
    storage output =
        storage_dense_output(stencl_host_array(NULL, STENCL_FLOAT32, STENCL_SHAPE(2, 3)));
    for (int axis = 0; axis < 2; axis++) {
        stencl_array in = stencl_host_array(input, STENCL_FLOAT32, STENCL_SHAPE(2, 3));
        stencl_array out = output.view;
        in.shape[axis] = out.shape[axis] = 0;
        assert_ok(stencl_laplacian(context_of(state), &in, &out, NULL));
        assert_true(storage_is_untouched(&output));
    }
    storage_release(&output);
}

static uint64_t programs_made(stencl_context *context)
{
    const stencl_counters counters = counters_of(context);
    return counters.compiles + counters.disk_hits;
}

static void a_new_size_needs_no_new_program(void **state)
{
    const uint64_t before = programs_made(context_of(state));
    for (int64_t n = 1; n <= (suite.small ? 12 : 100); n++)
        run_named(state, laplacian_2d, (const int64_t[]){1, 1 + n * 7 % 40, 1 + 3 * n});
    assert_in_range(programs_made(context_of(state)) - before, 0, 1);
}

void add_sizes(void)
{
    ADD_FOR_BOTH_KERNELS(an_empty_array_is_no_work);
    ADD_FOR_BOTH_KERNELS(a_new_size_needs_no_new_program);
    if (suite.small)
        return;
    ADD_FOR_BOTH_KERNELS(a_million_short_rows);
    ADD_FOR_BOTH_KERNELS(two_long_rows);
    ADD_FOR_BOTH_KERNELS(many_tiles_on_every_axis);
    ADD_FOR_BOTH_KERNELS(many_small_planes);
    ADD_FOR_BOTH_KERNELS(blurred_rows_of_three);
    static const char *const narrow[] = {"sobel,2d",     "gradient-sigma,2d", "correlate-even,2d",
                                         "separable,2d", "laplacian,3d",      "gaussian,3d"};
    for (int i = 0; i < COUNT(narrow) && suite.everything; i++) {
        const variant v = variant_of_filter(narrow[i]);
        suite_add(rows_of_three_with_every_border, &v, sizeof v,
                  "rows_of_three_with_every_border/%s", narrow[i]);
    }
}
