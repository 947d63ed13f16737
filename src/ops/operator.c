/* An operator's life. */
#include "ops/operator.h"

#include "base/error.h"
#include "base/sized.h"

#include <stdlib.h>

stencl_status operator_make(stencl_context *context, int ndim,
                            stencl_status (*fill)(stencl_operator *op, void *data), void *data,
                            stencl_operator **op)
{
    stencl_operator *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY("an operator");
    context_retain(context);
    made->context = context;
    made->ndim = ndim;
    const stencl_status status = fill(made, data);
    if (status != STENCL_OK) {
        stencl_operator_release(made);
        return status;
    }
    made->load = workload_of(&made->stencil);
    *op = made;
    return STENCL_OK;
}

typedef struct order {
    const operator_kind *kind;
    const void *data;
    settings chosen;
} order;

static stencl_status fill_as_ordered(stencl_operator *op, void *data)
{
    const order *wanted = data;
    return operator_build(wanted->kind, wanted->data, &wanted->chosen, op);
}

stencl_status operator_create(const operator_kind *kind, const void *data, stencl_context *context,
                              int ndim, const stencl_options *options, stencl_operator **op)
{
    CLEAR_RESULT(op);
    REQUIRE(context);
    order wanted = {.kind = kind, .data = data};
    TRY(settings_read(kind, ndim, options, &wanted.chosen));
    return operator_make(context, ndim, fill_as_ordered, &wanted, op);
}

void spare_release(spare_memory *spare)
{
    stencl_buffer_release(spare->buffer);
    if (spare->data)
        os_free_aligned(spare->data);
    *spare = (spare_memory){0};
}

void stencl_operator_release(stencl_operator *op)
{
    while (op) {
        stencl_operator *next = op->repeated;
        for (int place = 0; place < MAX_ARRAYS; place++)
            spare_release(&op->spares[place]);
        stencil_free(&op->stencil);
        stencl_context_release(op->context);
        free(op);
        op = next;
    }
}

stencl_status stencl_operator_describe(const stencl_operator *op, stencl_operator_info *info)
{
    REQUIRE(op);
    const stencil *st = &op->stencil;
    stencl_operator_info described = {
        .input_count = op->input_count,
        .output_count = op->output_count + op->total_count,
        .scalar_count = st->run_scalar_count,
        .ndim = op->ndim,
    };
    for (int own = 0; own < st->axis_count; own++)
        described.radius[st->axes[own]] =
            stencil_needs_whole(st, own) ? INT32_MAX : st->radius.on[own];
    return sized_write(info, &described, sizeof described, "info");
}
