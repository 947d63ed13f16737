/* Stages keep their own borders, bit for bit, where a CPU splits them or they share a field. */
#include "as_on_a_gpu.h"
#include "ops/operator.h"
#include "sample.h"
#include "stencil/groups.h"

#include <stdlib.h>

#define LINE(z, x) "(u[" z ",-1," x "] + u[" z ",0," x "] * 0.3 + u[" z ",1," x "])"
#define SHEET(x) "(" LINE("-1", x) " - " LINE("0", x) " + " LINE("1", x) " + f[0,1," x "])"

static const char SHARES_SUMS[] = "v = 0.1 * (" SHEET("-1") " + " SHEET("0") " - " SHEET("1") ");";

typedef stencl_operator *maker(stencl_context *context, const stencl_options *options);

static stencl_operator *stage_of(stencl_context *context, const char *source,
                                 const stencl_options *options)
{
    stencl_operator *op;
    assert_ok(stencl_point_function_create(
        context, 3,
        STENCL_POINT_FUNCTION(.inputs = "u, f", .outputs = "v", .radius = 1, .source = source),
        options, &op));
    return op;
}

/* It releases the stages' operators. One that comes twice does so in a row. */
static stencl_operator *pipeline_of(stencl_context *context, const stencl_stage *stages,
                                    size_t count)
{
    stencl_operator *op;
    assert_ok(stencl_pipeline_create(
        context,
        STENCL_PIPELINE(.inputs = "u, f", .outputs = "v", .stages = stages, .stage_count = count),
        &op));
    for (size_t index = 0; index < count; index++)
        if (index + 1 == count || stages[index + 1].op != stages[index].op)
            stencl_operator_release((stencl_operator *)stages[index].op);
    return op;
}

static stencl_operator *own_stencil(stencl_context *context, const stencl_options *options)
{
    return stage_of(context, SHARES_SUMS, options);
}

static stencl_operator *after_a_blur(stencl_context *context, const stencl_options *options)
{
    stencl_operator *blur, *sobel;
    stencl_operator *own = own_stencil(context, options);
    assert_ok(stencl_gaussian_create(context, 3, STENCL_OPTIONS(.sigma = 0.5), &blur));
    assert_ok(stencl_sobel_create(context, 3, options, &sobel));
    const stencl_stage stages[] = {STENCL_STAGE(blur, "u", "smooth"),
                                   STENCL_STAGE(sobel, "smooth", "edges"),
                                   STENCL_STAGE(own, "edges, f", "v")};
    return pipeline_of(context, stages, 3);
}

/* `a` leads to a stage with the given border on x, and is read with a constant one later. */
static stencl_operator *one_field_twice(stencl_context *context, const stencl_options *options)
{
    stencl_operator *down = stage_of(context, "v = u[-1,0,0] - u[1,0,0] + f;",
                                     STENCL_OPTIONS(.border = STENCL_BORDER_CLAMP));
    stencl_operator *across = stage_of(context, "v = u[0,0,-1] - u[0,0,1] + f;", options);
    stencl_operator *last = stage_of(context, "v = u[0,0,-1] + f[0,0,1];",
                                     STENCL_OPTIONS(.border = STENCL_BORDER_CONSTANT));
    const stencl_stage stages[] = {STENCL_STAGE(down, "u, f", "a"), STENCL_STAGE(down, "a, f", "b"),
                                   STENCL_STAGE(across, "b, f", "c"),
                                   STENCL_STAGE(last, "c, a", "v")};
    return pipeline_of(context, stages, 4);
}

static stencl_array transposed(stencl_array array)
{
    int64_t stride = sizeof(float);
    for (int axis = 0; axis < 3; stride *= array.shape[axis++])
        array.strides[axis] = stride;
    return array;
}

static void compare(stencl_context *context, maker *make, int steps, stencl_border across,
                    stencl_border others, bool turns)
{
    const stencl_border borders[] = {others, others, across};
    const bool has_constant = across == STENCL_BORDER_CONSTANT || others == STENCL_BORDER_CONSTANT;
    const int64_t shape[] = {7, 41, 301};
    stencl_array arrays[4];
    for (int index = 0; index < 4; index++) {
        arrays[index] = new_array(STENCL_FLOAT32, 0, 3, shape);
        fill_randomly(&(dice){(uint64_t)index}, &arrays[index]);
        arrays[index] = turns ? transposed(arrays[index]) : arrays[index];
    }
    for (int fuses = 0; fuses < 2; fuses++) {
        planner_fuses = fuses;
        stencl_operator *op =
            make(context, STENCL_OPTIONS(.borders = borders, .border_value = 2 * has_constant));
        assert_ok(stencl_run_steps(op, arrays, &arrays[2 + fuses], NULL, steps));
        const stencil *lowered = (op->repeated ? op->repeated : op)->stencil.lowered;
        if (fuses && (make == own_stencil || make == after_a_blur) &&
            across != STENCL_BORDER_CONSTANT && across != STENCL_BORDER_EXTRAPOLATE)
            assert_true((lowered ? lowered : &op->stencil)->split != NULL);
        stencl_operator_release(op);
    }
    assert_same_values(&arrays[3], &arrays[2], "fused");
    for (int index = 0; index < 4; index++)
        free(arrays[index].data);
}

static void with_every_border(stencl_context *context, maker *make, int steps)
{
    /* Each is a compile. */
    if (context->device.backend->prelude) {
        compare(context, make, steps, STENCL_BORDER_REFLECT101, STENCL_BORDER_CONSTANT, false);
        return;
    }
    for (int pair = 0; pair < 36; pair++)
        for (int turns = 0; turns < 2; turns++)
            compare(context, make, steps, (stencl_border)(1 + pair % 6),
                    (stencl_border)(1 + pair / 6), turns);
}

static void split_in_a_pipeline(void **state)
{
    with_every_border(*state, after_a_blur, 1);
}

static void split_in_steps(void **state)
{
    with_every_border(*state, own_stencil, 3);
}

static void a_field_with_two_readers(void **state)
{
    with_every_border(*state, one_field_twice, 1);
}

static stencl_operator *after_a_wrap(stencl_context *context, const stencl_options *options)
{
    const char *source = "v = u[0,0,-1] - u[0,0,1] + u[1,0,0] + f;";
    stencl_operator *first =
        stage_of(context, source, STENCL_OPTIONS(.border = STENCL_BORDER_WRAP));
    stencl_operator *second = stage_of(context, source, options);
    const stencl_stage stages[] = {STENCL_STAGE(first, "u, f", "a"),
                                   STENCL_STAGE(second, "a, f", "v")};
    return pipeline_of(context, stages, 2);
}

static void an_end_after_a_wrap(void **state)
{
    compare(*state, after_a_wrap, 1, STENCL_BORDER_SYMMETRIC, STENCL_BORDER_CLAMP, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_CONTEXT(split_in_a_pipeline), WITH_CONTEXT(split_in_steps),
        WITH_CONTEXT(a_field_with_two_readers), AS_ON_A_GPU(an_end_after_a_wrap)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
