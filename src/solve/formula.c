#include "solve/formula.h"

#include "base/error.h"
#include "stencil/run.h"

/* Every formula has the same scalars. */
enum {
    SCALAR_WEIGHTS,
    SCALAR_BORDER = SCALAR_WEIGHTS + STENCIL_AXES,
    SCALAR_NUMBERS,
    SCALAR_COUNT = SCALAR_NUMBERS + FORMULA_NUMBERS,
};

int formula_input(spec *s)
{
    return spec_add_input(s, s->input_count, SCALAR_BORDER);
}

node_id formula_centre(spec *s)
{
    return spec_read(s, formula_input(s), CENTRE);
}

node_id formula_number(spec *s, int index)
{
    return spec_scalar(s, SCALAR_NUMBERS + index);
}

node_id formula_ratio(spec *s, node_id a, node_id b)
{
    const node_id zero = spec_constant(s, 0);
    return SPEC_OP(s, OP_IF_EQUAL, b, zero, zero, SPEC_OP(s, OP_DIVIDE, a, b));
}

/* Differences from the centre are exact for a smooth field. Rounding a sum of the neighbours first
 * would add noise as large as the field's own last bit, which a solve then magnifies. */
node_id formula_laplacian_of(spec *s, const problem *posed, field values, const void *data)
{
    const node_id centre = values(s, data, CENTRE);
    node_id total = 0;
    for (int axis = 0; axis < posed->mesh.ndim; axis++) {
        const node_id below = values(s, data, along(CENTRE, axis, -1));
        const node_id above = values(s, data, along(CENTRE, axis, 1));
        const node_id fall = SPEC_OP(s, OP_SUBTRACT, below, centre);
        const node_id bend = SPEC_OP(s, OP_ADD, fall, SPEC_OP(s, OP_SUBTRACT, above, centre));
        const node_id weight = spec_scalar(s, SCALAR_WEIGHTS + axis);
        total = axis == 0 ? SPEC_OP(s, OP_MULTIPLY, weight, bend)
                          : SPEC_OP(s, OP_FMA, weight, bend, total);
    }
    return total;
}

static node_id read_input(spec *s, const void *input, offsets offset)
{
    return spec_read(s, *(const int *)input, offset);
}

node_id formula_laplacian(spec *s, const problem *posed, int input)
{
    return formula_laplacian_of(s, posed, read_input, &input);
}

node_id formula_product(spec *s, const problem *posed)
{
    return posed->is_laplacian ? formula_laplacian(s, posed, formula_input(s)) : formula_centre(s);
}

static stencl_status write_stencil(stencl_context *context, formula *f, const problem *posed)
{
    stencil *st = &f->stencil;
    spec *s;
    TRY(stencil_add_stage(st, &s));
    stage *only = stencil_last_stage(st);
    only->run_scalar_count = SCALAR_COUNT;
    for (int index = 0; index < SCALAR_COUNT; index++)
        spec_add_scalar(s, 0);
    f->write(s, posed);
    st->axis_count = s->extent.on[0] > 0 ? posed->mesh.ndim : 0;
    for (int axis = 0; axis < st->axis_count; axis++) {
        st->axes[axis] = axis;
        only->borders[axis] = posed->mesh.axes[axis].border;
    }
    const stencl_status status = stencil_finish(st);
    if (status != STENCL_OK)
        formula_free(context, f);
    return status;
}

static view whole_vector(const vector *v, const grid *points)
{
    view elements = view_dense(v->dtype, points->ndim, points->shape);
    elements.block = &v->buffer.block;
    return elements;
}

static view one_element(const vector *v, int index)
{
    const int64_t offset = index * (int64_t)stencl_dtype_size(v->dtype);
    return (view){.block = &v->buffer.block, .offset = offset, .dtype = v->dtype, .components = 1};
}

static stencl_status run_entered(stencl_context *context, formula *f, const problem *posed,
                                 const operands *given)
{
    const spec *s = &stencil_last_stage(&f->stencil)->spec;
    const lattice *mesh = given->mesh ? given->mesh : &posed->unit_mesh;

    double scalars[SCALAR_COUNT] = {[SCALAR_BORDER] = given->border_value};
    memcpy(&scalars[SCALAR_NUMBERS], given->numbers, sizeof given->numbers);
    job work = {.points.ndim = mesh->ndim,
                .input_count = s->input_count,
                .output_count = s->output_count,
                .scalars = scalars,
                .table = given->table ? &given->table->buffer.block : NULL,
                .first_entry = given->first_entry};
    for (int axis = 0; axis < mesh->ndim; axis++) {
        work.points.shape[axis] = mesh->axes[axis].size;
        scalars[SCALAR_WEIGHTS + axis] = mesh->axes[axis].weight;
    }

    view *next = work.arrays;
    for (int input = 0; input < s->input_count; input++)
        *next++ = whole_vector(given->in[input], &work.points);
    const int *sum = given->sums;
    for (int output = 0; output < s->output_count; output++)
        *next++ = s->outputs[output].reduction != NO_REDUCTION && given->table
                      ? one_element(given->table, *sum++)
                      : whole_vector(given->out[output], &work.points);
    return stencil_run(context, &f->stencil, &work);
}

stencl_status formula_run(formula *f, const problem *posed, const operands *given)
{
    stencl_context *context = (given->table ? given->table : given->out[0])->buffer.context;
    if (f->stencil.stage_count == 0)
        TRY(write_stencil(context, f, posed));
    TRY(context_enter(context));
    const stencl_status status = run_entered(context, f, posed, given);
    context_leave(context);
    return status;
}

void formula_free(stencl_context *context, formula *f)
{
    stencil_free(context, &f->stencil);
    *f = (formula){.write = f->write};
}
