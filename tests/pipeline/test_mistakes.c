/* Bad graphs and bad steps are refused, with the stage or the array named. */
#include "support.h"

#include <stdio.h>

enum { MOST_STAGES = 64 };

typedef struct kit {
    stencl_context *context;
    stencl_operator *blur, *gradient, *divergence, *volume, *mix;
} kit;

static int open_kit(void **state)
{
    static kit k;
    void *context;
    if (context_setup(&context) != 0)
        return -1;
    k.context = context;
    assert_ok(stencl_gaussian_create(context, 2, STENCL_OPTIONS(.sigma = 1), &k.blur));
    assert_ok(stencl_gradient_create(context, 2, NULL, &k.gradient));
    assert_ok(stencl_divergence_create(context, 2, NULL, &k.divergence));
    assert_ok(stencl_sobel_create(context, 3, NULL, &k.volume));
    assert_ok(stencl_point_function_create(context, 2,
                                           STENCL_POINT_FUNCTION(.inputs = "a, b", .outputs = "c",
                                                                 .sums = "s", .scalars = "k",
                                                                 .source = "c = a + k * b; s = c;"),
                                           NULL, &k.mix));
    *state = &k;
    return 0;
}

static int close_kit(void **state)
{
    const kit *k = *state;
    stencl_operator *const ops[] = {k->blur, k->gradient, k->divergence, k->volume, k->mix};
    for (size_t index = 0; index < sizeof ops / sizeof(stencl_operator *); index++)
        stencl_operator_release(ops[index]);
    stencl_context_release(k->context);
    return 0;
}

#define CREATE(op, results, ...)                                                                   \
    stencl_pipeline_create(                                                                        \
        k->context,                                                                                \
        STENCL_PIPELINE(.inputs = "in", .outputs = (results), .scalars = "k",                      \
                        .stages = (const stencl_stage[]){__VA_ARGS__},                             \
                        .stage_count =                                                             \
                            sizeof((const stencl_stage[]){__VA_ARGS__}) / sizeof(stencl_stage)),   \
        op)
#define REFUSED(words, results, ...)                                                               \
    assert_fails(CREATE(&(stencl_operator *){NULL}, results, __VA_ARGS__), STENCL_ERROR_ARGUMENT,  \
                 words)

static void bad_graphs_are_refused(void **state)
{
    const kit *k = *state;
    REFUSED("is in a cycle", "b", STENCL_STAGE(k->blur, "b", "a"), STENCL_STAGE(k->blur, "a", "b"));
    REFUSED("stage 0, which gives 'a', is in a cycle", "a", STENCL_STAGE(k->blur, "a", "a"));
    REFUSED("the output 'b' is never assigned", "b", STENCL_STAGE(k->blur, "in", "a"));
    REFUSED("stage 0, which gives 'a', reads 'inn'", "a", STENCL_STAGE(k->blur, "inn", "a"));
    REFUSED("stage 1 gives 'a', and that name is taken", "a", STENCL_STAGE(k->blur, "in", "a"),
            STENCL_STAGE(k->blur, "in", "a"));
    REFUSED("stage 1 is for arrays of 3 axes", "b", STENCL_STAGE(k->blur, "in", "a"),
            STENCL_STAGE(k->volume, "a", "b"));
    REFUSED(
        "stage 1, which gives 'b', takes the shape of an array with 0 components, and 'g' has 2",
        "b", STENCL_STAGE(k->gradient, "in", "g"), STENCL_STAGE(k->blur, "g", "b"));
    REFUSED("there is no 'g[2]'", "g[2]", STENCL_STAGE(k->gradient, "in", "g"));
    REFUSED("stage 0 names 1 inputs, and its operator has 2", "c",
            STENCL_STAGE(k->mix, "in", "c, s"));
    REFUSED("takes 'j', which is no scalar", "c",
            STENCL_STAGE(k->mix, "in, in", "c, s", .scalars = "j"));
    REFUSED("reads 's', which is one number", "b",
            STENCL_STAGE(k->mix, "in, in", "c, s", .scalars = "k"),
            STENCL_STAGE(k->blur, "s", "b"));
    REFUSED("'c' must come before", "s, c", STENCL_STAGE(k->mix, "in, in", "c, s", .scalars = "k"));
    REFUSED("must be names with commas between", "a", STENCL_STAGE(k->blur, "in[", "a"));
    REFUSED("must be names with commas between", "a", STENCL_STAGE(k->divergence, "(in, in", "a"));
    REFUSED("stage 0 names 3 components for input 0, which has 2", "a",
            STENCL_STAGE(k->divergence, "(in, in, in)", "a"));
    REFUSED("the operator of stage 0 is NULL", "a", STENCL_STAGE(NULL, "in", "a"));
}

static void a_pipeline_is_an_operator_like_any_other(void **state)
{
    const kit *k = *state;
    stencl_operator *inner;
    stencl_operator *outer;
    assert_ok(CREATE(&inner, "curve", STENCL_STAGE(k->gradient, "in", "g"),
                     STENCL_STAGE(k->divergence, "g", "curve")));
    assert_ok(CREATE(&outer, "next, s", STENCL_STAGE(inner, "in", "curve", .scalars = "k"),
                     STENCL_STAGE(k->mix, "in, curve", "next, s", .scalars = "k")));
    stencl_operator_release(inner);
    stencl_operator_info info = {.struct_size = sizeof info};
    assert_ok(stencl_operator_describe(outer, &info));
    assert_true(info.radius[0] == 2 && info.radius[1] == 2 && info.output_count == 2);

    float u[9][11] = {[4][5] = 64};
    double sum = 0;
    const stencl_array outputs[] = {stencl_host_array(u, STENCL_FLOAT32, STENCL_SHAPE(9, 11)),
                                    stencl_host_array(&sum, STENCL_FLOAT64, 0, NULL)};
    char text[100];
    int count;
    assert_ok(stencl_operator_launches(outer, outputs, outputs, &count, text, sizeof text));
    assert_int_equal(count, 1);
    assert_string_equal(text, "launch 0: stages 0, 1, filtering along axis 0 and 1\n");
    assert_ok(stencl_run_steps(outer, outputs, outputs, STENCL_VALUES(0.5), 1));
    assert_true(u[4][5] == 32 && u[2][5] == 8 && u[4][7] == 8 && sum == 64);
    stencl_operator_release(outer);
}

static void bad_steps_are_refused(void **state)
{
    const kit *k = *state;
    float data[3][4][4] = {{{0}}};
    stencl_array input = stencl_host_array(data, STENCL_FLOAT32, STENCL_SHAPE(4, 4));
    stencl_array output = stencl_host_array(data[1], STENCL_FLOAT32, STENCL_SHAPE(2, 4, 4));
    assert_fails(stencl_run_steps(k->gradient, &input, &output, NULL, 2), STENCL_ERROR_ARGUMENT,
                 "output 0 cannot feed input 0");
    output = stencl_host_array(data[0][1], STENCL_FLOAT32, STENCL_SHAPE(4, 4));
    assert_fails(stencl_run_steps(k->blur, &input, &output, NULL, 2), STENCL_ERROR_ARGUMENT,
                 "output 0 overlaps input 0");
    output.data = data[2];
    assert_fails(stencl_run_steps(k->blur, &input, &output, NULL, -1), STENCL_ERROR_ARGUMENT,
                 "steps is -1");
    input.shape[0] = 5;
    assert_ok(stencl_array_region(&input, (int64_t[]){0, 0}, (int64_t[]){4, 4}));
    assert_fails(stencl_run_steps(k->blur, &input, &output, NULL, 2), STENCL_ERROR_ARGUMENT,
                 "cannot run on a region");
}

static stencl_status chain(const kit *k, const stencl_operator *each, size_t count,
                           stencl_operator **op)
{
    char names[MOST_STAGES + 2][8];
    stencl_stage stages[MOST_STAGES + 1];
    for (size_t index = 0; index <= count; index++)
        (void)snprintf(names[index], sizeof *names, "a%d", (int)index % 100);
    for (size_t index = 0; index < count; index++)
        stages[index] = (stencl_stage)STENCL_STAGE(each, names[index], names[index + 1]);
    return stencl_pipeline_create(k->context,
                                  STENCL_PIPELINE(.inputs = "a0", .outputs = names[count],
                                                  .stages = stages, .stage_count = count),
                                  op);
}

static void the_most_stages_run_and_one_more_is_refused(void **state)
{
    const kit *k = *state;
    stencl_operator *shift;
    stencl_operator *op;
    assert_ok(
        stencl_point_function_create(k->context, 1,
                                     STENCL_POINT_FUNCTION(.inputs = "u", .outputs = "v",
                                                           .radius = 1, .source = "v = u[1] + 1;"),
                                     NULL, &shift));
    assert_fails(chain(k, shift, MOST_STAGES + 1, &op), STENCL_ERROR_ARGUMENT,
                 "has 65 stages, and must have 1 to 64");
    assert_fails(chain(k, shift, 0, &op), STENCL_ERROR_ARGUMENT, "has 0 stages");
    assert_ok(chain(k, shift, MOST_STAGES, &op));
    const float u[100] = {[70] = 1000};
    float v[100];
    const stencl_array input = stencl_host_array(u, STENCL_FLOAT32, STENCL_SHAPE(100));
    const stencl_array output = stencl_host_array(v, STENCL_FLOAT32, STENCL_SHAPE(100));
    assert_ok(stencl_run(op, &input, &output, NULL));
    assert_true(v[5] == MOST_STAGES && v[70 - MOST_STAGES] == 1000 + MOST_STAGES);
    assert_fails(chain(k, op, 3, &(stencl_operator *){NULL}), STENCL_ERROR_ARGUMENT, "at most 128");
    stencl_operator_release(op);
    stencl_operator_release(shift);
}

static void other_limits_are_named(void **state)
{
    const kit *k = *state;
    REFUSED("at most 12 in all", "a, a, a, a, a, a, a, a, a, a, a, a",
            STENCL_STAGE(k->blur, "in", "a"));
    REFUSED("has more than 12 outputs", "a, a, a, a, a, a, a, a, a, a, a, a, a",
            STENCL_STAGE(k->blur, "in", "a"));
    stencl_operator *front;
    stencl_operator *back;
    assert_ok(stencl_laplacian_create(
        k->context, 4, STENCL_OPTIONS(.axes = STENCL_AXIS(0) | STENCL_AXIS(1)), &front));
    assert_ok(stencl_laplacian_create(
        k->context, 4, STENCL_OPTIONS(.axes = STENCL_AXIS(2) | STENCL_AXIS(3)), &back));
    REFUSED("more than 3 axes", "b", STENCL_STAGE(front, "in", "a"), STENCL_STAGE(back, "a", "b"));
    stencl_operator_release(front);
    stencl_operator_release(back);
}

static void arrays_that_do_not_fit_are_named(void **state)
{
    const kit *k = *state;
    stencl_operator *op;
    assert_ok(
        CREATE(&op, "a, b", STENCL_STAGE(k->blur, "in", "a"), STENCL_STAGE(k->blur, "a", "b")));
    float data[3][4][4] = {{{0}}};
    stencl_array arrays[3];
    for (int index = 0; index < 3; index++)
        arrays[index] = stencl_host_array(data[index], STENCL_FLOAT32, STENCL_SHAPE(4, 4));
    assert_fails(stencl_run_steps(op, arrays, arrays + 1, STENCL_VALUES(0), 2),
                 STENCL_ERROR_ARGUMENT, "2 outputs and 1 inputs");
    arrays[2].shape[1] = 3;
    assert_fails(stencl_run(op, arrays, arrays + 1, STENCL_VALUES(0)), STENCL_ERROR_ARGUMENT,
                 "output 1");
    stencl_operator_release(op);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_graphs_are_refused),
        cmocka_unit_test(a_pipeline_is_an_operator_like_any_other),
        cmocka_unit_test(bad_steps_are_refused),
        cmocka_unit_test(the_most_stages_run_and_one_more_is_refused),
        cmocka_unit_test(other_limits_are_named),
        cmocka_unit_test(arrays_that_do_not_fit_are_named)};
    return cmocka_run_group_tests(tests, open_kit, close_kit);
}
