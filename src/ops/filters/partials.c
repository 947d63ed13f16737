#include "ops/filters/partials.h"

#include "base/error.h"

_Static_assert(SUM_EVEN == 0 && SUM_ODD == 1 && SUM_CURVE == 2, "a kind of sum is an order");

static int input_for(spec *s, bordered source)
{
    for (int input = 0; input < s->input_count; input++)
        if (s->inputs[input].source == source.field)
            return input;
    return spec_add_input(s, source.field, spec_add_scalar(s, source.border));
}

node_id filter_axis(stencil *st, const axis_rows *rows, int axis, int order, bordered *filtered)
{
    spec *s = &stencil_last_stage(st)->spec;
    const int input = input_for(s, *filtered);
    /* The derivative of a constant is 0, or NaN with it. */
    filtered->border *= order == 0 ? rows->gain : 0;
    return order == 0 && rows->is_unsmoothed
               ? spec_read(s, input, CENTRE)
               : spec_sum_rows(s, input, axis, rows->radius, rows->weights, order);
}

/* Keeps each distinct value once, for the next stage. */
static void keep_values(stencil *st, int count, const node_id *values, bordered *fields)
{
    for (int index = 0; index < count; index++) {
        int first = 0;
        while (values[first] != values[index])
            first++;
        fields[index].field = first < index ? fields[first].field : stencil_keep(st, values[index]);
    }
}

stencl_status add_partials(stencil *st, const axis_rows *rows, bordered source, int count,
                           const offsets *orders, node_id *values)
{
    bordered fields[MAX_FIELDS];
    for (int index = 0; index < count; index++)
        fields[index] = source;
    return add_partials_of_each(st, rows, fields, count, orders, values);
}

stencl_status add_partials_of_each(stencil *st, const axis_rows *rows, bordered *fields, int count,
                                   const offsets *orders, node_id *values)
{
    const int first_stage = st->stage_count;
    for (int axis = 0; axis < st->axis_count; axis++) {
        bool is_needed = !rows[axis].is_unsmoothed ||
                         (axis == st->axis_count - 1 && st->stage_count == first_stage);
        for (int index = 0; index < count; index++)
            is_needed |= orders[index].on[axis] > 0;
        if (!is_needed)
            continue;
        if (st->stage_count > first_stage)
            keep_values(st, count, values, fields);
        spec *s;
        TRY(stencil_add_stage(st, &s));
        for (int index = 0; index < count; index++)
            values[index] =
                filter_axis(st, &rows[axis], axis, orders[index].on[axis], &fields[index]);
    }
    return STENCL_OK;
}

stencl_status add_first_partials(stencil *st, const axis_rows *rows, bordered source,
                                 node_id *values)
{
    static const offsets orders[STENCIL_AXES] = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}};
    return add_partials(st, rows, source, st->axis_count, orders, values);
}
