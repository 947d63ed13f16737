/* Random pipelines give the bits of their separate calls on the host back end. */
#include "as_on_a_gpu.h"
#include "base/text.h"
#include "sample.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_STAGES = 6, MOST_ARRAYS = 2 + 2 * MOST_STAGES, NAME_SIZE = 32 };

static const double SCALARS[] = {0.25, -0.125};

typedef struct node {
    stencl_operator *op;
    int input_count, output_count;
    int inputs[3];
    int first_output;
    int components; /* of its output */
    int scalar;     /* or -1 */
    stencl_dtype dtype;
} node;

typedef struct graph {
    int ndim;
    int input_count;
    int array_count;
    int components[MOST_ARRAYS];
    int node_count;
    node nodes[MOST_STAGES];
} graph;

static stencl_operator *roll_correlate(dice *d, stencl_context *context, int ndim,
                                       const stencl_options *options)
{
    const int64_t side = roll(d, 2) ? 3 : 7;
    const stencl_array kernel = new_array(STENCL_FLOAT64, 0, ndim, (int64_t[]){side, 3, side});
    fill_randomly(d, &kernel);
    stencl_operator *op;
    assert_ok(stencl_correlate_create(context, ndim, &kernel, options, &op));
    free(kernel.data);
    return op;
}

static void roll_filter(dice *d, stencl_context *context, int ndim, const border_habit *habit,
                        node *made)
{
    stencl_border borders[3];
    roll_borders(d, habit, borders);
    stencl_options options = {.struct_size = sizeof options, .borders = borders};
    if (ndim > 1 && roll(d, 6) == 0)
        options.axes = STENCL_AXIS(roll(d, ndim));
    const int kind = roll(d, 6);
    options.sigma = kind == 0 || (kind < 3 && roll(d, 3) == 0) ? 0.4 * (1 + roll(d, 4)) : 0;
    made->components = kind == 1 ? (options.axes ? 1 : ndim) : 0;
    if (kind == 5 && !options.axes)
        made->op = roll_correlate(d, context, ndim, &options);
    else
        assert_ok((kind == 0   ? stencl_gaussian_create
                   : kind == 1 ? stencl_gradient_create
                   : kind == 2 ? stencl_laplacian_create
                               : stencl_sobel_create)(context, ndim, &options, &made->op));
}

static void roll_node(dice *d, stencl_context *context, const border_habit *habit, graph *g)
{
    node *made = &g->nodes[g->node_count++];
    *made = (node){.input_count = 1, .output_count = 1, .scalar = -1};
    const int latest = g->array_count - 1;
    if (g->components[latest] == g->ndim && roll(d, 2)) {
        const stencl_border border = (stencl_border)(1 + roll(d, STENCL_BORDER_WRAP));
        assert_ok(stencl_divergence_create(context, g->ndim, STENCL_OPTIONS(.border = border),
                                           &made->op));
        made->inputs[0] = -latest;
    } else {
        if (roll(d, 2)) {
            *made = (node){.input_count = 1 + roll(d, 3), .output_count = 1 + roll(d, 2)};
            made->scalar = roll(d, 2);
            made->op = roll_point_function(d, context, g->ndim, made->input_count,
                                           made->output_count, habit);
        } else {
            roll_filter(d, context, g->ndim, habit, made);
        }
        for (int input = 0; input < made->input_count; input++)
            made->inputs[input] = input == 0 && roll(d, 4) ? latest : roll(d, g->array_count);
    }
    made->dtype = roll(d, 8) == 0 ? (stencl_dtype)(1 + roll(d, STENCL_FLOAT64)) : 0;
    made->first_output = g->array_count;
    for (int output = 0; output < made->output_count; output++)
        g->components[g->array_count++] = made->components;
}

static graph roll_graph(uint64_t seed, stencl_context *context)
{
    dice d = {seed};
    graph g = {.ndim = (int[]){1, 2, 2, 2, 3, 3}[roll(&d, 6)]};
    g.array_count = g.input_count = 1 + roll(&d, 2);
    const border_habit habit = roll_habit(&d);
    for (int left = 2 + roll(&d, MOST_STAGES - 1); left > 0; left--)
        roll_node(&d, context, &habit, &g);
    return g;
}

/* A negative number stands for a whole array; any other for its last component, if it has some. */
static void write_name(text *to, const graph *g, int array)
{
    text_format(to, "%sa%d", to->length > 0 ? ", " : "", abs(array));
    if (array > 0 && g->components[array] > 0)
        text_format(to, "[%d]", g->components[array] - 1);
}

static stencl_array view_of(const graph *g, const stencl_array *arrays, int array)
{
    stencl_array whole = arrays[abs(array)];
    if (array <= 0 || g->components[array] == 0)
        return whole;
    stencl_array part = stencl_host_array(whole.data, whole.dtype, g->ndim, whole.shape + 1);
    part.offset = (int64_t)stencl_dtype_size(part.dtype) * (g->components[array] - 1);
    for (int axis = 0; axis < g->ndim; axis++)
        part.offset *= part.shape[axis];
    return part;
}

static stencl_array output_for(const stencl_operator *op, const stencl_array *inputs, int index,
                               stencl_dtype dtype)
{
    stencl_array wanted = {.struct_size = sizeof wanted};
    assert_ok(stencl_operator_output(op, inputs, index, &wanted));
    return new_array(dtype ? dtype : wanted.dtype, 0, wanted.ndim, wanted.shape);
}

static void run_separately(const graph *g, stencl_array *arrays)
{
    for (const node *next = g->nodes; next < g->nodes + g->node_count; next++) {
        stencl_array inputs[3];
        for (int input = 0; input < next->input_count; input++)
            inputs[input] = view_of(g, arrays, next->inputs[input]);
        for (int output = 0; output < next->output_count; output++)
            arrays[next->first_output + output] = output_for(next->op, inputs, output, next->dtype);
        assert_ok(
            stencl_run(next->op, inputs, &arrays[next->first_output], &SCALARS[next->scalar > 0]));
    }
}

/* The stages go in backward, since their order is to be free. */
static stencl_operator *join(stencl_context *context, const graph *g, const int *results, int count)
{
    text names[2 * MOST_STAGES + 1] = {{0}};
    stencl_stage stages[MOST_STAGES];
    for (int index = 0; index < g->node_count; index++) {
        const node *next = &g->nodes[g->node_count - 1 - index];
        text *inputs = &names[1 + 2 * index];
        for (int input = 0; input < next->input_count; input++)
            write_name(inputs, g, next->inputs[input]);
        for (int output = 0; output < next->output_count; output++)
            write_name(inputs + 1, g, -(next->first_output + output));
        stages[index] = (stencl_stage)STENCL_STAGE(
            next->op, inputs->data, inputs[1].data, .dtype = next->dtype,
            .scalars = (const char *[]){NULL, "s", "t"}[1 + next->scalar]);
    }
    for (int index = 0; index < count; index++)
        write_name(names, g, -results[index]);
    stencl_operator *op;
    assert_ok(stencl_pipeline_create(
        context,
        STENCL_PIPELINE(.inputs = g->input_count == 1 ? "a0" : "a0, a1", .outputs = names->data,
                        .scalars = "s, t", .stages = stages, .stage_count = (size_t)g->node_count),
        &op));
    for (int index = 0; index <= 2 * MOST_STAGES; index++)
        text_free(&names[index]);
    return op;
}

static void release(const graph *g)
{
    for (int index = 0; index < g->node_count; index++)
        stencl_operator_release(g->nodes[index].op);
}

static bool try_seed(stencl_context *context, stencl_context *host, uint64_t seed)
{
    const graph alone = roll_graph(seed, host);
    dice d = {~seed};
    int64_t shape[3];
    roll_shape(&d, alone.ndim, shape);
    stencl_array arrays[MOST_ARRAYS];
    for (int input = 0; input < alone.input_count; input++) {
        const stencl_dtype dtype = roll(&d, 2) ? STENCL_FLOAT32 : 1 + roll(&d, STENCL_FLOAT64);
        arrays[input] = new_array(dtype, 0, alone.ndim, shape);
        fill_randomly(&d, &arrays[input]);
    }
    run_separately(&alone, arrays);

    const graph fused = roll_graph(seed, context);
    const int results[] = {alone.array_count - 1, 1 + roll(&d, alone.array_count - 2)};
    const int count = results[1] >= alone.input_count && roll(&d, 3) == 0 ? 2 : 1;
    stencl_operator *op = join(context, &fused, results, count);
    release(&fused);
    stencl_array outputs[2];
    for (int index = 0; index < count; index++)
        outputs[index] = output_for(op, arrays, index, 0);
    char what[1024];
    int launches;
    const size_t used = (size_t)snprintf(what, sizeof what, "seed %d\n", (int)seed);
    assert_ok(
        stencl_operator_launches(op, arrays, outputs, &launches, what + used, sizeof what - used));
    assert_ok(stencl_run(op, arrays, outputs, SCALARS));
    for (int index = 0; index < count; index++) {
        assert_same_values(&outputs[index], &arrays[results[index]], what);
        free(outputs[index].data);
    }
    stencl_operator_release(op);
    release(&alone);
    for (int index = 0; index < alone.array_count; index++)
        free(arrays[index].data);
    return launches < alone.node_count;
}

static void whole_arrays(void **state)
{
    try_seeds(*state, try_seed, 0, 6);
}

static void in_slabs(void **state)
{
    stencl_context *context = *state;
    context->device.shares_host_memory = false;
    context->device.info.memory = 48 << 20;
    try_seeds(context, try_seed, context->device.backend->prelude ? 0 : 1000, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {WITH_CONTEXT(whole_arrays), WITH_CONTEXT(in_slabs),
                                       AS_ON_A_GPU(whole_arrays)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
