/* The other tests are worth only what the reference and the guard bands refuse. */
#include "recipes.h"
#include "schedules.h"
#include "storage.h"

#include <float.h>
#include <math.h>

static double largest(const stencl_array *array)
{
    double result = 0;
    position p = {0};
    do
        result = fmax(result, fabs(element_read(array, &p)));
    while (position_next(&p, array->ndim, array->shape));
    return result;
}

static void spoil_one_element(const recipe *r, stencl_dtype dtype, double epsilon)
{
    ingredients store;
    filter f = recipe_filter(r, 2, &store);
    f.ndim = 2;
    uint32_t results[MAX_RESULTS];
    filter_results(&f, results);
    const int64_t grid[] = {17, 19};
    storage input = storage_dense_output(filter_input(&f, dtype, grid));
    storage output = storage_dense_output(filter_output(&f, results[0], dtype, grid));
    uint64_t random = 1;
    array_randomize(&input.view, 20, &random);
    assert_ok(filter_run(host_context(), &f, &input.view, &output.view));

    position last = {0};
    for (int axis = 0; axis < output.view.ndim; axis++)
        last.at[axis] = output.view.shape[axis] - 1;
    const double right = element_read(&output.view, &last);
    const double nudge = epsilon ? 1024 * epsilon * largest(&output.view) : 2;
    const double values[] = {right, right + nudge, right - nudge, INFINITY, epsilon ? NAN : -1e9};
    for (int i = 0; i < COUNT(values); i++) {
        complaint why;
        element_write(&output.view, &last, values[i]);
        assert_int_equal(reference_check(&f, &input.view, &output.view, &why), i == 0);
    }
    storage_release(&input);
    storage_release(&output);
}

static void the_reference_refuses_a_slightly_wrong_element(void **state)
{
    (void)state;
    for (int i = 0; i < recipe_count; i++) {
        spoil_one_element(&recipes[i], STENCL_FLOAT32, FLT_EPSILON);
        spoil_one_element(&recipes[i], STENCL_FLOAT64, DBL_EPSILON);
        spoil_one_element(&recipes[i], STENCL_INT16, 0);
    }
}

static void guards_notice_a_stray_write(void **state)
{
    (void)state;
    const placement where = {STEPPED, .output = true, .alpha_axis = -1};
    for (int64_t byte = -1; byte <= 6; byte++) {
        storage s =
            storage_create(stencl_host_array(NULL, STENCL_UINT8, STENCL_SHAPE(3)), &where, NULL);
        ((char *)s.view.data)[s.view.offset + byte] = 0;
        assert_false(storage_is_untouched(&s));
        assert_int_equal(storage_guards_hold(&s), byte == 0 || byte == 2 || byte == 4);
        storage_release(&s);
    }
}

void add_strictness(void)
{
    SUITE_ADD(the_reference_refuses_a_slightly_wrong_element);
    SUITE_ADD(guards_notice_a_stray_write);
}
