#include "trial.h"

#include "runtime/context.h"

#include <stdlib.h>

enum { LAPLACIAN, GRADIENT, DIVERGENCE, GAUSSIAN, SOBEL, KIND_COUNT };
enum { GUARD_BYTES = 64, BORDER_COUNT = 6, KERNEL_SCRATCH_BYTES = 32 << 20 };

bool compiles_kernels(const stencl_context *context)
{
    return context->device.backend->prelude != NULL;
}

void limit_buffers(stencl_context *context, uint64_t largest)
{
    const memory *block;
    assert_ok(context_enter(context));
    assert_ok(context_scratch(context, SCRATCH_ROWS, KERNEL_SCRATCH_BYTES, &block));
    assert_ok(context_scratch(context, SCRATCH_TEMPORARIES, KERNEL_SCRATCH_BYTES, &block));
    context_leave(context);
    context->device.info.largest_buffer = largest;
}

static uint32_t random_axes(int ndim, uint64_t *random, int *count)
{
    for (;;) {
        uint32_t axes = 0;
        *count = 0;
        for (int axis = 0; axis < ndim; axis++) {
            if (random_below(random, 4) > 0) {
                axes |= STENCL_AXIS(axis);
                ++*count;
            }
        }
        if (*count >= 1 && *count <= 3)
            return axes;
    }
}

void trial_open(trial *t, stencl_context *context, uint64_t seed)
{
    static const stencl_dtype dtypes[] = {STENCL_FLOAT32, STENCL_UINT8, STENCL_INT16,
                                          STENCL_FLOAT64};
    uint64_t random = seed;
    const int kind = (int)(seed % KIND_COUNT);
    *t = (trial){.context = context, .operator_seed = seed};
    t->ndim = 1 + (int)((seed + 2) % 4);
    t->dtype = dtypes[random_below(&random, 4)];

    int axis_count;
    stencl_border borders[3];
    stencl_options options = {.struct_size = sizeof options, .borders = borders};
    options.axes = random_axes(t->ndim, &random, &axis_count);
    for (int k = 0; k < axis_count; k++) {
        /* Wrap has the most ways to go wrong, and a divergence takes only the first three. */
        borders[k] = 1 + random_below(&random, kind == DIVERGENCE ? 3 : BORDER_COUNT);
        if (random_below(&random, 4) == 0)
            borders[k] = STENCL_BORDER_WRAP;
        if (borders[k] == STENCL_BORDER_CONSTANT && kind != DIVERGENCE)
            options.border_value = 3;
        t->wraps |= borders[k] == STENCL_BORDER_WRAP;
    }
    if (kind == GRADIENT || kind == DIVERGENCE)
        t->layout = options.layout = random_below(&random, 2);

    stencl_status (*create)(stencl_context *, int, const stencl_options *, stencl_operator **) =
        stencl_laplacian_create;
    if (kind == GAUSSIAN) {
        options.sigma = 0.7;
    } else if (kind == SOBEL) {
        create = stencl_sobel_create;
        options.size = compiles_kernels(context) ? 3 : 5;
    } else {
        options.accuracy = 2 + 2 * (int)random_below(&random, compiles_kernels(context) ? 2 : 4);
    }
    if (kind == GRADIENT) {
        create = stencl_gradient_create;
        options.result = STENCL_RESULT_COMPONENTS | STENCL_RESULT_MAGNITUDE;
    } else if (kind == DIVERGENCE) {
        create = stencl_divergence_create;
        t->components = axis_count;
    }
    t->array_count = kind == GRADIENT ? 3 : 2;
    assert_ok(create(context, t->ndim, &options, &t->op));
}

static void free_arenas(trial *t)
{
    for (int k = 0; k < t->array_count; k++) {
        free(t->arenas[k].before_run);
        free(t->arenas[k].after_run);
    }
}

void trial_close(trial *t)
{
    free_arenas(t);
    stencl_operator_release(t->op);
}

/* Gives the array its strides, and memory full of a pattern that no run should disturb. */
static void lay_out(arena *room, bool scrambled, uint64_t *random)
{
    stencl_array *array = &room->array;
    int order[STENCL_MAX_DIMS] = {0};
    for (int k = 0; k < array->ndim; k++) {
        const int other = scrambled ? (int)random_below(random, k + 1) : k;
        order[k] = order[other];
        order[other] = k;
    }
    int64_t size = (int64_t)stencl_dtype_size(array->dtype);
    array->offset = GUARD_BYTES;
    for (int k = array->ndim - 1; k >= 0; k--) {
        const int axis = order[k];
        const bool reversed = scrambled && random_below(random, 4) == 0;
        size *= scrambled && random_below(random, 4) == 0 ? 2 : 1;
        array->strides[axis] = reversed ? -size : size;
        array->offset +=
            size * (reversed ? array->after[axis] + array->shape[axis] - 1 : array->before[axis]);
        size *= array->before[axis] + array->shape[axis] + array->after[axis];
    }
    room->size = (size_t)size + 2 * (size_t)GUARD_BYTES;
    room->before_run = allocate((int64_t)room->size, 1);
    room->after_run = allocate((int64_t)room->size, 1);
    for (size_t k = 0; k < room->size; k++)
        room->before_run[k] = (char)(k % 61 + 1);
    array->data = room->before_run;
}

static stencl_array random_input(const trial *t, bool is_region, int64_t longest, uint64_t *random)
{
    const int lead = t->components > 0 && t->layout == STENCL_LAYOUT_PLANAR;
    stencl_array input = stencl_host_array(NULL, t->dtype, t->ndim + (t->components > 0), NULL);
    input.shape[lead ? 0 : t->ndim] = t->components;
    for (int axis = lead; axis < lead + t->ndim; axis++) {
        input.shape[axis] = 1 + random_below(random, longest);
        if (is_region && random_below(random, 2)) {
            input.before[axis] = random_below(random, 6);
            input.after[axis] = random_below(random, 6);
        }
    }
    return input;
}

void trial_prepare(trial *t, trial_arrays kind, int64_t longest, uint64_t seed)
{
    uint64_t random = seed * 1000003 + t->operator_seed;
    free_arenas(t);
    t->array_seed = seed;
    stencl_array arrays[MAX_TRIAL_ARRAYS];
    for (int k = 0; k < t->array_count; k++) {
        arena *room = &t->arenas[k];
        room->array = random_input(t, kind != ARRAYS_DENSE, longest, &random);
        if (k > 0)
            assert_ok(stencl_operator_output(t->op, arrays, k - 1, &room->array));
        lay_out(room, kind == ARRAYS_ANY && random_below(&random, 3) > 0, &random);
        if (k == 0)
            array_randomize(&room->array, 100, &random);
        memcpy(room->after_run, room->before_run, room->size);
        arrays[k] = room->array;
        arrays[k].data = room->after_run;
    }
    assert_ok(stencl_run(t->op, arrays, arrays + 1, NULL));
}

void trial_check(const trial *t, int index, const char *bytes)
{
    const arena *room = &t->arenas[index];
    for (size_t k = 0; k < room->size; k++)
        if (bytes[k] != room->after_run[k])
            fail_msg("operator %d, arrays %d: byte %zu of array %d differs", (int)t->operator_seed,
                     (int)t->array_seed, k, index);
}
