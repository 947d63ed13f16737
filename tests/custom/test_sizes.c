/* Point functions at their limits run, and those beyond them are refused when they are made. */
#include "base/text.h"
#include "support.h"

/* As docs/point-functions.md states them. */
enum { MOST_NODES = 100000, MOST_VALUES = 4096 };

enum { POINTS = 37 };

static stencl_status create(stencl_context *context, text *source, stencl_operator **op)
{
    assert_false(source->failed);
    const stencl_status status = stencl_point_function_create(
        context, 1, STENCL_POINT_FUNCTION(.source = source->data, .inputs = "u", .outputs = "v"),
        NULL, op);
    text_free(source);
    return status;
}

static void assert_multiplies(stencl_context *context, text source, double factor)
{
    double u[POINTS];
    double v[POINTS];
    for (int k = 0; k < POINTS; k++)
        u[k] = k + 1;
    const stencl_array input = stencl_host_array(u, STENCL_FLOAT64, STENCL_SHAPE(POINTS));
    const stencl_array output = stencl_host_array(v, STENCL_FLOAT64, STENCL_SHAPE(POINTS));
    stencl_operator *op;
    assert_ok(create(context, &source, &op));
    assert_ok(stencl_run(op, &input, &output, NULL));
    stencl_operator_release(op);
    for (int k = 0; k < POINTS; k++)
        assert_true(v[k] == factor * u[k]);
}

static void assert_refused(stencl_context *context, text source, const char *words)
{
    stencl_operator *op;
    assert_fails(create(context, &source, &op), STENCL_ERROR_ARGUMENT, words);
}

/* One read, and an addition for each further term. */
static text long_sum(int terms, const char *between)
{
    text source = {0};
    text_append(&source, "v = u");
    for (int k = 1; k < terms; k++)
        text_append(&source, between);
    text_append(&source, ";");
    return source;
}

static void operations_are_limited(void **state)
{
    static const char *const joints[] = {" + u", "; v = v + u"};
    for (int k = 0; k < 2; k++) {
        assert_multiplies(*state, long_sum(MOST_NODES, joints[k]), MOST_NODES);
        assert_refused(*state, long_sum(MOST_NODES + 1, joints[k]), "at most 100000 operations");
    }
}

/* Were the rest read, its mistake would be the one to be named. */
static void nothing_past_the_limit_is_read(void **state)
{
    text source = long_sum(2 * MOST_NODES, " + u");
    source.data[strlen(source.data) - 1] = '$';
    assert_refused(*state, source, "at most 100000 operations");
}

/* All the multiples of u come first. Adding the first two of them takes one place more. */
static text held_values(int count)
{
    text source = {0};
    for (int k = 1; k < count; k++)
        text_format(&source, "t%d = u * %d;", k, k);
    text_append(&source, "v = t1");
    for (int k = 2; k < count; k++)
        text_format(&source, " + t%d", k);
    text_append(&source, ";");
    return source;
}

static void values_held_at_once_are_limited(void **state)
{
    assert_multiplies(*state, held_values(MOST_VALUES), MOST_VALUES * (MOST_VALUES - 1.0) / 2);
    assert_refused(*state, held_values(MOST_VALUES + 1),
                   "4097 values at once, and the limit is 4096");
}

/* A search through all the names for each would take hours. */
static void names_are_not_limited(void **state)
{
    enum { NAMES = 1000000 };
    text source = {0};
    text_append(&source, "first = u + u; t0 = u;");
    for (int k = 1; k <= NAMES; k++)
        text_format(&source, "t%d = t%d;", k, k - 1);
    text_format(&source, "v = first + t%d;", NAMES);
    assert_multiplies(*state, source, 3);
}

/* The limits are the same on every device, and a compiler would take minutes. */
static int on_host(void **state)
{
    stencl_context *context = NULL;
    const stencl_status status = stencl_context_create("host", &context);
    *state = context;
    return status != STENCL_OK;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations_are_limited),
        cmocka_unit_test(nothing_past_the_limit_is_read),
        cmocka_unit_test(values_held_at_once_are_limited),
        cmocka_unit_test(names_are_not_limited),
    };
    return cmocka_run_group_tests(tests, on_host, context_teardown);
}
