#include "ops/pipeline/repeat.h"

#include "base/error.h"
#include "base/integers.h"
#include "stencil/compose.h"

stencl_status operator_check_steps(const stencl_operator *op)
{
    if (op->output_count == 0 || op->output_count > op->input_count)
        return FAIL_ARGUMENT("steps feed each output to an input, and the operator has %d outputs "
                             "and %d inputs",
                             op->output_count, op->input_count);
    for (int index = 0; index < op->output_count; index++)
        if (op->components[op->input_count + index] != op->components[index])
            return FAIL_ARGUMENT("output %d cannot feed input %d of the next step: it has %d "
                                 "components, and that has %d",
                                 index, index, op->components[op->input_count + index],
                                 op->components[index]);
    return STENCL_OK;
}

int operator_most_repeats(const stencl_operator *op)
{
    return (int)max64(min64(MAX_GROUP_STAGES, (MAX_STAGES - 1) / (op->stencil.stage_count + 1)), 1);
}

typedef struct wanted_steps {
    const stencl_operator *one;
    repetition kind;
} wanted_steps;

static stencl_status join(stencl_operator *op, void *data)
{
    const wanted_steps *wanted = data;
    const stencl_operator *one = wanted->one;
    op->layout = one->layout;
    op->input_count = one->input_count;
    op->output_count = one->output_count;
    op->total_count = wanted->kind.has_totals ? one->total_count : 0;
    op->is_point_function = one->is_point_function;
    memcpy(op->components, one->components, sizeof op->components);
    op->repeats = wanted->kind;
    stencil *st = &op->stencil;
    st->run_scalar_count = one->stencil.run_scalar_count;
    TRY(compose_axes(st, &one->stencil));

    const int stepped = operator_count_fields(one, 0, one->output_count);
    field_id inputs[MAX_FIELDS];
    for (int field = 0; field < MAX_FIELDS; field++)
        inputs[field] = field;
    result results[MAX_FIELDS];
    for (int step = 1;; step++) {
        TRY(compose_add(st, &one->stencil, inputs, NULL, results));
        if (step == wanted->kind.count)
            return compose_finish(st, results, stepped + op->total_count);
        TRY(compose_convert(st, results, stepped, (int)wanted->kind.dtype));
        for (int field = 0; field < stepped; field++)
            inputs[field] = results[field].field;
    }
}

static stencl_status find_or_make(stencl_operator *op, repetition kind, stencl_operator **found)
{
    for (*found = op->repeated; *found; *found = (*found)->repeated) {
        const repetition *own = &(*found)->repeats;
        if (own->count == kind.count && own->dtype == kind.dtype &&
            own->has_totals == kind.has_totals)
            return STENCL_OK;
    }
    TRY(operator_make(op->context, op->ndim, join, &(wanted_steps){op, kind}, found));
    (*found)->repeated = op->repeated;
    op->repeated = *found;
    return STENCL_OK;
}

stencl_status operator_repeated(stencl_operator *op, int count, stencl_dtype dtype, bool has_totals,
                                stencl_operator **repeated)
{
    *repeated = op;
    if (count == 1 && (has_totals || op->total_count == 0))
        return STENCL_OK;
    TRY(context_lock(op->context));
    const stencl_status status =
        find_or_make(op, (repetition){count, dtype, has_totals && op->total_count > 0}, repeated);
    context_unlock(op->context);
    return status;
}
