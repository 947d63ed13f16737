#include "base/error.h"
#include "ops/filters/bell.h"
#include "ops/filters/formula.h"
#include "ops/filters/gradient.h"
#include "ops/filters/results.h"

#include <stencl/filter.h>

static stencl_status blur_entries(stencil *st, const settings *chosen, tensor *t)
{
    static const offsets blurs[MAX_TENSOR_ENTRIES] = {0};
    const int count = tensor_entry_count(t->rank);
    /* Beyond a constant border the image is flat, so the products are 0. */
    bordered fields[MAX_TENSOR_ENTRIES];
    for (int index = 0; index < count; index++)
        fields[index] = (bordered){stencil_keep(st, t->entries[index]), 0};
    bell window;
    stencl_status status = bell_make(&window, chosen, "rho", chosen->rho);
    if (status == STENCL_OK)
        status = add_partials_of_each(st, window.rows, fields, count, blurs, t->entries);
    bell_free(&window);
    return status;
}

/* In a stage of their own, the products need not be stored: they are twice as many. */
static stencl_status pass_on(stencil *st, node_id *derivatives)
{
    field_id fields[STENCIL_AXES] = {0};
    for (int axis = 0; axis < st->axis_count; axis++)
        fields[axis] = stencil_keep(st, derivatives[axis]);
    spec *s;
    TRY(stencil_add_stage(st, &s));
    for (int axis = 0; axis < st->axis_count; axis++)
        derivatives[axis] = spec_read(s, spec_add_input(s, fields[axis], 0), CENTRE);
    return STENCL_OK;
}

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    (void)data;
    node_id derivatives[STENCIL_AXES] = {0};
    TRY(add_gradient(op, chosen, derivatives));
    bool blurs = false;
    for (int axis = 0; axis < chosen->axis_count; axis++)
        blurs |= chosen->rho[axis] > 0;
    if (blurs)
        TRY(pass_on(&op->stencil, derivatives));
    spec *s = &stencil_last_stage(&op->stencil)->spec;
    tensor products = {.rank = chosen->axis_count};
    for (int row = 0, index = 0; row < products.rank; row++)
        for (int column = row; column < products.rank; column++)
            products.entries[index++] = TIMES(derivatives[row], derivatives[column]);
    if (blurs)
        TRY(blur_entries(&op->stencil, chosen, &products));
    return add_tensor_results(op, chosen, &products);
}

stencl_status stencl_structure_tensor_create(stencl_context *context, int ndim,
                                             const stencl_options *options, stencl_operator **op)
{
    static const operator_kind structure_tensor = {
        "structure_tensor", TAKES_SPACING | TAKES_SIGMA | TAKES_RHO | TAKES_RESULT | TAKES_LAYOUT,
        build};
    return operator_create(&structure_tensor, NULL, context, ndim, options, op);
}
