#include "solve/equation.h"

#include "ops/operator.h"
#include "solve/arrays.h"

#include <stencl/filter.h>

void equation_plan(equation *eq)
{
    const problem *posed = &eq->w.posed;
    for (int index = 0; index < 2 && posed->options.apply; index++) {
        store_plan(&eq->w.store, &eq->dense[index], posed->dtype, posed->points);
        eq->dense[index].start = 0;
    }
}

void equation_plan_vector(equation *eq, vector *planned)
{
    store_plan(&eq->w.store, planned, eq->w.posed.dtype, layout_length(&eq->w.cells));
}

static pass combination(const equation *eq, const vector *x, double keep, const vector *y,
                        double factor)
{
    return (pass){.kernel = KERNEL_COMBINE,
                  .arithmetic = eq->w.posed.wide_dtype,
                  .slots = {[COMBINE_X] = x, [COMBINE_Y] = y},
                  .numbers = {[COMBINE_KEEP] = keep, [COMBINE_FACTOR] = factor}};
}

stencl_status equation_allocate(equation *eq)
{
    vector_store *store = &eq->w.store;
    const vector *held = store->first;
    while (held && held->buffer.block.size == 0)
        held = held->next;
    TRY(store_allocate(store));
    for (const vector *v = store->first; v != held; v = v->next) {
        if (v == &eq->w.table || v == &eq->w.partials)
            continue;
        const layout rows = {.size = {1, (int)(v->length / VECTOR_ROW), VECTOR_ROW},
                             .pitch = VECTOR_ROW};
        pass clear = combination(eq, v, 0, NULL, 0);
        clear.cells = &rows;
        TRY(pass_run(&eq->w, &clear));
    }
    return STENCL_OK;
}

/* The callback is promised dense arrays, and the solver's rows are padded. */
static stencl_status call_apply(equation *eq, const stencl_array *x, const stencl_array *y)
{
    stencl_context *context = eq->w.store.context;
    const stencl_solver_options *options = &eq->w.posed.options;
    const stencl_array in = stencl_device_array(&eq->dense[0].buffer, x->dtype, x->ndim, x->shape);
    const stencl_array out = stencl_device_array(&eq->dense[1].buffer, x->dtype, x->ndim, x->shape);
    TRY(stencl_copy(context, x, &in));
    if (options->apply(options->user, &in, &out) != 0)
        return FAIL(STENCL_ERROR_CANCELLED, "the apply callback stopped the solve");
    return stencl_copy(context, &out, y);
}

stencl_status equation_apply_own(equation *eq, vector *x, vector *y)
{
    const problem *posed = &eq->w.posed;
    if (posed->is_laplacian)
        return STENCL_OK;
    const stencl_array input = vector_array(x, posed, &eq->w.cells, NO_BATCH_AXES);
    const stencl_array output = vector_array(y, posed, &eq->w.cells, NO_BATCH_AXES);
    if (posed->options.apply)
        return call_apply(eq, &input, &output);
    stencl_operator *op = posed->options.op;
    return stencl_run(op, &input, &output, op->stencil.run_scalar_count ? posed->scalars : NULL);
}

stencl_status equation_multiply(equation *eq, vector *x, vector *y, const vector *w, int first)
{
    TRY(equation_apply_own(eq, x, y));
    return pass_run(&eq->w, &(pass){.kernel = KERNEL_PRODUCT,
                                    .arithmetic = y->dtype,
                                    .slots = {[PRODUCT_X] = eq->w.posed.is_laplacian ? x : NULL,
                                              [PRODUCT_Y] = y,
                                              [PRODUCT_W] = w},
                                    .sums = {first, first + 1}});
}

stencl_status equation_combine(equation *eq, const vector *x, double keep, const vector *y,
                               double factor)
{
    const pass combine = combination(eq, x, keep, y, factor);
    return pass_run(&eq->w, &combine);
}

stencl_status equation_zero(equation *eq, const vector *x)
{
    return equation_combine(eq, x, 0, NULL, 0);
}

stencl_status equation_square(equation *eq, const vector *x, double scale, int entry)
{
    pass square = combination(eq, x, 1, NULL, 0);
    square.numbers[COMBINE_SCALE] = scale;
    square.sums[0] = entry;
    return pass_run(&eq->w, &square);
}

stencl_status equation_read(equation *eq, int count, double *table)
{
    return vector_read(&eq->w.table, 0, count, table);
}
