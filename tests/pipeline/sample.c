#include "sample.h"

#include "base/text.h"
#include "runtime/view.h"
#include "sampling.h"

#include <math.h>
#include <stdlib.h>

int roll(dice *d, int sides)
{
    d->state = d->state * 6364136223846793005U + 1442695040888963407U;
    return (int)((d->state >> 33) % (uint64_t)sides);
}

static size_t element_count(const stencl_array *array)
{
    size_t count = 1;
    for (int axis = 0; axis < array->ndim; axis++)
        count *= (size_t)array->shape[axis];
    return count;
}

stencl_array new_array(stencl_dtype dtype, int components, int ndim, const int64_t *shape)
{
    int64_t whole[STENCL_MAX_DIMS] = {components};
    memcpy(whole + (components > 0), shape, (size_t)ndim * sizeof *shape);
    stencl_array array = stencl_host_array(NULL, dtype, ndim + (components > 0), whole);
    array.data = calloc(element_count(&array), stencl_dtype_size(dtype));
    assert_non_null(array.data);
    return array;
}

stencl_context *open_host(void)
{
    stencl_context *host;
    assert_ok(stencl_context_create("host", &host));
    return host;
}

void fill_randomly(dice *d, const stencl_array *array)
{
    const stencl_array numbers = new_array(STENCL_FLOAT64, 0, array->ndim, array->shape);
    for (size_t k = 0; k < element_count(array); k++)
        ((double *)numbers.data)[k] = roll(d, 1000003) / 9973.0;
    stencl_context *host = open_host();
    assert_ok(stencl_copy(host, &numbers, array));
    stencl_context_release(host);
    free(numbers.data);
}

void assert_same_values(const stencl_array *found, const stencl_array *wanted, const char *what)
{
    assert_int_equal(found->dtype, wanted->dtype);
    assert_int_equal(element_count(found), element_count(wanted));
    const size_t size = stencl_dtype_size(found->dtype);
    for (size_t k = 0; k < element_count(found); k++) {
        const double a = element_value(found->dtype, (const char *)found->data + k * size);
        const double b = element_value(found->dtype, (const char *)wanted->data + k * size);
        if (a != b && !(isnan(a) && isnan(b)))
            fail_msg("%s: element %zu of rows of %lld is %.9g, not %.9g", what, k,
                     (long long)found->shape[found->ndim - 1], a, b);
    }
}

static stencl_border roll_border(dice *d)
{
    return (stencl_border)(1 + roll(d, STENCL_BORDER_EXTRAPOLATE));
}

border_habit roll_habit(dice *d)
{
    border_habit habit = {.odds_of_another = roll(d, 2) ? 1000 : 4};
    for (int axis = 0; axis < 3; axis++)
        habit.usual[axis] = roll_border(d);
    return habit;
}

void roll_borders(dice *d, const border_habit *habit, stencl_border *borders)
{
    for (int axis = 0; axis < 3; axis++)
        borders[axis] = roll(d, habit->odds_of_another) == 0 ? roll_border(d) : habit->usual[axis];
}

static void write_read(dice *d, text *source, int ndim, int input_count, int radius, bool is_star)
{
    const int only_axis = roll(d, ndim);
    text_format(source, "%c[", "abc"[roll(d, input_count)]);
    for (int axis = 0; axis < ndim; axis++)
        text_format(source, "%s%d", axis > 0 ? "," : "",
                    is_star && axis != only_axis ? 0 : roll(d, 2 * radius + 1) - radius);
    text_append(source, "]");
}

stencl_operator *roll_point_function(dice *d, stencl_context *context, int ndim, int input_count,
                                     int output_count, const border_habit *habit)
{
    static const char *const inputs[] = {"a", "a, b", "a, b, c"};
    static const char *const outputs[] = {"p", "p, q"};
    static const int radii[] = {0, 1, 1, 1, 2};
    const int radius = radii[roll(d, 5)];
    const bool is_star = roll(d, 2);
    text source = {0};
    for (int output = 0; output < output_count; output++) {
        text_format(&source, "%c = k * %c", "pq"[output], "abc"[roll(d, input_count)]);
        for (int term = 0; term < 6; term++) {
            text_format(&source, " + 0.1%d * ", roll(d, 7));
            write_read(d, &source, ndim, input_count, radius, is_star);
        }
        text_append(&source, ";");
    }
    stencl_border borders[STENCL_MAX_DIMS] = {0};
    roll_borders(d, habit, borders);
    double border_value = 0;
    for (int axis = 0; axis < ndim; axis++)
        if (borders[axis] == STENCL_BORDER_CONSTANT && roll(d, 2))
            border_value = 7;
    stencl_operator *op;
    assert_ok(stencl_point_function_create(
        context, ndim,
        STENCL_POINT_FUNCTION(.source = source.data, .inputs = inputs[input_count - 1],
                              .outputs = outputs[output_count - 1], .scalars = "k",
                              .radius = radius),
        STENCL_OPTIONS(.borders = borders, .border_value = border_value), &op));
    text_free(&source);
    return op;
}

void roll_shape(dice *d, int ndim, int64_t *shape)
{
    /* Some are too short to fold, and some span several tiles. */
    static const int longest[][3] = {{3000}, {300, 1700}, {40, 75, 200}};
    for (int axis = 0; axis < ndim; axis++)
        shape[axis] = 1 + roll(d, roll(d, 6) == 0 ? 6 : longest[ndim - 1][axis]);
    if (roll(d, 2))
        shape[ndim - 1] += -shape[ndim - 1] & 3;
}

static int number_in(const char *variable, int otherwise)
{
    const char *given = getenv(variable);
    return given ? (int)strtol(given, NULL, 10) : otherwise;
}

void try_seeds(stencl_context *context, seed_trial *trial, int first, int with_compiler)
{
    const bool compiles = context->device.backend->prelude != NULL;
    const int count = number_in("STENCL_TEST_SEEDS", compiles ? with_compiler : 200);
    const bool one_is_enough = compiles && chosen_sample_size() == SAMPLE_SMALL;
    first += number_in("STENCL_TEST_FIRST_SEED", 0);
    stencl_context *host = open_host();
    bool has_fused = false;
    for (int index = 0; index < count && !(has_fused && one_is_enough); index++)
        has_fused |= trial(context, host, (uint64_t)first + (uint64_t)sample_turn(index, count));
    stencl_context_release(host);
    assert_true(has_fused);
}
