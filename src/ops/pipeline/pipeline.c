/* A pipeline, as an operator. */
#include "base/integers.h"
#include "base/sized.h"
#include "ops/pipeline/wiring.h"
#include "stencil/compose.h"

#include <stdlib.h>

typedef struct joiner {
    stencl_operator *op;
    wiring wired;
    bool has_layout;
    result made[MAX_PIPELINE_STAGES][MAX_FIELDS];
} joiner;

/* The fields that a wire carries. */
typedef struct carried {
    int components; /* as an operator counts them */
    result fields[MAX_FIELDS];
} carried;

static stencl_status take_layout(joiner *j, stencl_layout layout)
{
    if (j->has_layout && j->op->layout != layout)
        return FAIL_ARGUMENT("the pipeline's arrays of components must all have one layout");
    j->has_layout = true;
    j->op->layout = layout;
    return STENCL_OK;
}

static int components_taken(const wired_stage *own, const wire *read)
{
    return read->is_part ? 0 : own->op->components[read->place];
}

/* An input has components if a stage takes all of them at once. */
static stencl_status shape_inputs(joiner *j)
{
    for (const wired_stage *own = j->wired.stages; own < j->wired.stages + j->wired.stage_count;
         own++) {
        for (int input = 0; input < own->inputs.count; input++) {
            const wire *read = &own->inputs.wires[input];
            if (read->stage != NONE || components_taken(own, read) == 0)
                continue;
            j->op->components[read->index] = components_taken(own, read);
            TRY(take_layout(j, own->op->layout));
        }
    }
    if (operator_count_fields(j->op, 0, j->op->input_count) > MAX_FIELDS)
        return FAIL_ARGUMENT("a pipeline's inputs have at most %d components in all", MAX_FIELDS);
    return STENCL_OK;
}

static stencl_status follow(const joiner *j, const wire *read, carried *found)
{
    const stencl_operator *maker = read->stage == NONE ? j->op : j->wired.stages[read->stage].op;
    const int first_array = read->stage == NONE ? 0 : maker->input_count;
    const int first = operator_count_fields(maker, first_array, read->index);
    const int components = maker->components[first_array + read->index];
    if (read->component >= components)
        return FAIL_ARGUMENT("there is no '%.*s[%d]', since that array has %d components",
                             TOKEN_TEXT(read->name), read->component, components);
    found->components = read->component == NONE ? components : 0;
    for (int index = 0; index < max64(found->components, 1); index++) {
        const int field = first + index + (read->component == NONE ? 0 : read->component);
        found->fields[index] =
            read->stage == NONE ? (result){field, NO_REDUCTION} : j->made[read->stage][field];
    }
    return STENCL_OK;
}

static stencl_status add_stage(joiner *j, int index)
{
    const wired_stage *own = &j->wired.stages[index];
    field_id inputs[MAX_FIELDS];
    for (int input = 0, count = 0; input < own->inputs.count; input++) {
        const wire *read = &own->inputs.wires[input];
        carried found;
        TRY(follow(j, read, &found));
        if (found.fields[0].reduction != NO_REDUCTION)
            return FAIL_ARGUMENT(STAGE_FORMAT
                                 " reads '%.*s', which is one number for the whole array",
                                 STAGE_NAME(&j->wired, index), TOKEN_TEXT(read->name));
        if (found.components != components_taken(own, read))
            return FAIL_ARGUMENT(
                STAGE_FORMAT " takes the shape of an array with %d components, and '%.*s' has %d",
                STAGE_NAME(&j->wired, index), components_taken(own, read), TOKEN_TEXT(read->name),
                found.components);
        for (int component = 0; component < max64(found.components, 1); component++)
            inputs[count++] = found.fields[component].field;
    }
    int scalars[MAX_ARRAYS];
    for (int scalar = 0; scalar < own->scalars.count; scalar++)
        scalars[scalar] = own->scalars.wires[scalar].index;
    j->op->is_point_function |= own->op->is_point_function;
    TRY(compose_add(&j->op->stencil, &own->op->stencil, inputs, scalars, j->made[index]));
    const int stored = operator_count_fields(own->op, own->op->input_count, own->op->output_count);
    return own->dtype == 0 || stored == 0
               ? STENCL_OK
               : compose_convert(&j->op->stencil, j->made[index], stored, (int)own->dtype);
}

static stencl_status add_outputs(joiner *j)
{
    stencl_operator *op = j->op;
    const wire_list *outputs = &j->wired.outputs;
    result results[MAX_FIELDS];
    int count = 0;
    for (const wire *read = outputs->wires; read < outputs->wires + outputs->count; read++) {
        carried found;
        TRY(follow(j, read, &found));
        const bool is_total = found.fields[0].reduction != NO_REDUCTION;
        if (!is_total && op->total_count > 0)
            return FAIL_ARGUMENT("the output '%.*s' must come before all sums, minima and maxima",
                                 TOKEN_TEXT(read->name));
        if (count + max64(found.components, 1) > MAX_FIELDS)
            return FAIL_ARGUMENT("a pipeline's outputs have at most %d components in all",
                                 MAX_FIELDS);
        if (found.components > 0 && read->stage != NONE)
            TRY(take_layout(j, j->wired.stages[read->stage].op->layout));
        op->components[op->input_count + op->output_count] = found.components;
        *(is_total ? &op->total_count : &op->output_count) += 1;
        for (int component = 0; component < max64(found.components, 1); component++)
            results[count++] = found.fields[component];
    }
    return compose_finish(&op->stencil, results, count);
}

static stencl_status join(stencl_operator *op, void *data)
{
    joiner *j = data;
    const wiring *wired = &j->wired;
    j->op = op;
    op->input_count = wired->inputs.count;
    op->stencil.run_scalar_count = wired->scalars.count;
    TRY(shape_inputs(j));
    for (int index = 0; index < wired->stage_count; index++)
        TRY(compose_axes(&op->stencil, &wired->stages[index].op->stencil));
    for (int index = 0; index < wired->stage_count; index++) {
        op->stencil.next_label = wired->order[index];
        TRY(add_stage(j, wired->order[index]));
    }
    op->stencil.next_label = NONE;
    return add_outputs(j);
}

stencl_status stencl_pipeline_create(stencl_context *context, const stencl_pipeline *pipeline,
                                     stencl_operator **op)
{
    CLEAR_RESULT(op);
    REQUIRE(context);
    REQUIRE(pipeline);
    stencl_pipeline given;
    TRY(sized_read(&given, sizeof given, pipeline, "pipeline"));
    joiner *j = calloc(1, sizeof *j);
    if (!j)
        return FAIL_MEMORY("a pipeline");
    stencl_status status = wiring_read(&j->wired, context, &given);
    if (status == STENCL_OK)
        status = operator_make(context, j->wired.stages[0].op->ndim, join, j, op);
    free(j);
    return status;
}
