/* Checks a caller's arrays against an operator. */
#include "base/error.h"
#include "base/sized.h"
#include "ops/totals.h"
#include "runtime/overlap.h"
#include "stencil/lower.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct binder {
    const stencl_operator *op;
    bool in_memory;
    job *work;
    int input_fields; /* components of the inputs so far */
    bool has_neighbours[MAX_ARRAYS];
    bool neighbours_known;
} binder;

static const char *array_name(const stencl_operator *op, int array_index)
{
#define NUMBERED(name)                                                                             \
    name " 0", name " 1", name " 2", name " 3", name " 4", name " 5", name " 6", name " 7",        \
        name " 8", name " 9", name " 10"
    static const char *const inputs[] = {NUMBERED("input")};
    static const char *const outputs[] = {NUMBERED("output")};
    if (array_index < op->input_count)
        return op->input_count == 1 ? "the input" : inputs[array_index];
    return op->output_count == 1 ? "the output" : outputs[array_index - op->input_count];
}

static int component_axis(const stencl_operator *op)
{
    return op->layout == STENCL_LAYOUT_PLANAR ? 0 : op->ndim;
}

/* The length on one axis of an array of these points and components. */
static int64_t length_on(const stencl_operator *op, const grid *points, int components, int axis)
{
    const int extra_axis = components > 0 ? component_axis(op) : op->ndim;
    return axis == extra_axis ? components : points->shape[axis - (axis > extra_axis)];
}

/* The first array sets the shape, so only a later one can be told it. */
static stencl_status refuse_ndim(const binder *b, int array_index, int ndim)
{
    const stencl_operator *op = b->op;
    const char *name = array_name(op, array_index);
    const int components = op->components[array_index];
    const int wanted = op->ndim + (components > 0);
    const char *place = components == 0           ? ""
                        : component_axis(op) == 0 ? ", with the components first"
                                                  : ", with the components last";
    if (array_index == 0)
        return FAIL_ARGUMENT("%s has ndim %d, and its shape must have %d axes%s", name, ndim,
                             wanted, place);
    char shape[(STENCL_MAX_DIMS + 1) * sizeof ", 9223372036854775807"] = "";
    for (int axis = 0; axis < wanted; axis++) {
        const size_t used = strlen(shape);
        snprintf(shape + used, sizeof shape - used, "%s%" PRId64, axis > 0 ? ", " : "",
                 length_on(op, &b->work->points, components, axis));
    }
    return FAIL_ARGUMENT("%s has ndim %d, and must have the shape (%s)%s", name, ndim, shape,
                         place);
}

static void remove_entry(int64_t *list, int index)
{
    memmove(list + index, list + index + 1, (size_t)(STENCL_MAX_DIMS - 1 - index) * sizeof *list);
    list[STENCL_MAX_DIMS - 1] = 0;
}

/* Takes the extra axis out of the grid. */
static stencl_status split_components(const stencl_operator *op, int components, const char *name,
                                      view *elements, grid *points)
{
    const int axis = component_axis(op);
    if (points->shape[axis] != components)
        return FAIL_ARGUMENT("%s must have the shape %d on its %s axis, for the components, and "
                             "has %" PRId64,
                             name, components, axis == 0 ? "first" : "last", points->shape[axis]);
    elements->components = components;
    elements->component_stride = components > 1 ? elements->strides[axis] : 0;
    remove_entry(elements->strides, axis);
    remove_entry(points->shape, axis);
    remove_entry(points->before, axis);
    remove_entry(points->after, axis);
    points->ndim--;
    return STENCL_OK;
}

static stencl_status match_grid(binder *b, const char *name, const grid *points, bool is_first,
                                bool has_neighbours)
{
    grid *shared = &b->work->points;
    if (is_first) {
        *shared = (grid){.ndim = points->ndim};
        memcpy(shared->shape, points->shape, sizeof shared->shape);
    }
    for (int axis = 0; axis < points->ndim; axis++)
        if (points->shape[axis] != shared->shape[axis])
            return FAIL_ARGUMENT("%s has the shape %" PRId64 " on axis %d, where %s has %" PRId64,
                                 name, points->shape[axis], axis, array_name(b->op, 0),
                                 shared->shape[axis]);
    const stencil *st = &b->op->stencil;
    for (int own = 0; has_neighbours && own < st->axis_count; own++) {
        const int axis = st->axes[own];
        if (b->neighbours_known && (shared->before[axis] != points->before[axis] ||
                                    shared->after[axis] != points->after[axis]))
            return FAIL_ARGUMENT("%s has other neighbours than an earlier input on axis %d: inputs "
                                 "that are read off centre must be the same region",
                                 name, axis);
        shared->before[axis] = points->before[axis];
        shared->after[axis] = points->after[axis];
    }
    b->neighbours_known |= has_neighbours;
    return STENCL_OK;
}

/* `list` has the inputs or the outputs, at the pitch of the caller's own struct. */
static stencl_status bind_array(binder *b, const stencl_array *list, int array_index)
{
    const stencl_operator *op = b->op;
    job *work = b->work;
    const bool is_input = array_index < op->input_count;
    const size_t index = (size_t)(is_input ? array_index : array_index - op->input_count);
    const char *name = array_name(op, array_index);
    const int components = op->components[array_index];
    stencl_array array;
    view elements;
    grid points;
    const void *given = (const char *)list + index * list->struct_size;
    TRY(view_from_array(given, name, &array, &elements, &points));
    if (points.ndim != op->ndim + (components > 0))
        return refuse_ndim(b, array_index, points.ndim);
    if (b->in_memory) {
        TRY(view_check_memory(op->context, &array, name, !is_input, &elements, &points));
    } else {
        elements.block = NULL;
        elements.host = NULL;
    }

    if (components > 0)
        TRY(split_components(op, components, name, &elements, &points));
    for (int component = 0; is_input && component < elements.components; component++)
        b->has_neighbours[array_index] |= op->stencil.has_halo[b->input_fields++];
    TRY(match_grid(b, name, &points, array_index == 0, b->has_neighbours[array_index]));
    work->arrays[array_index] = elements;
    *(is_input ? &work->input_count : &work->output_count) += 1;
    return STENCL_OK;
}

static stencl_status bind_inputs(binder *b, const stencl_array *inputs)
{
    REQUIRE(inputs);
    b->work->input_count = b->work->output_count = 0;
    for (int index = 0; index < b->op->input_count; index++)
        TRY(bind_array(b, inputs, index));
    return STENCL_OK;
}

/* Checks one component of an output against all that come before it. */
static stencl_status check_overlaps_of(const binder *b, const grid *bare, int array, int component)
{
    const job *work = b->work;
    const char *name = array_name(b->op, array);
    const view output = view_component(&work->arrays[array], component);
    bool overlaps_itself = view_overlaps_itself(&output, bare);
    for (int other = 0; other <= array; other++) {
        const bool may_be_in_place = other < work->input_count && !b->has_neighbours[other];
        const grid *points = b->has_neighbours[other] ? &work->points : bare;
        for (int k = 0; k < (other < array ? work->arrays[other].components : component); k++) {
            const view earlier = view_component(&work->arrays[other], k);
            if (!views_overlap(&output, bare, &earlier, points))
                continue;
            if (other == array)
                overlaps_itself = true;
            else if (!may_be_in_place || !views_coincide(&output, &earlier, bare))
                return FAIL_ARGUMENT("%s overlaps %s", name, array_name(b->op, other));
        }
    }
    if (overlaps_itself)
        return FAIL_ARGUMENT("%s overlaps itself: its strides give two points one element", name);
    return STENCL_OK;
}

static stencl_status check_overlaps(const binder *b)
{
    const job *work = b->work;
    grid bare = {.ndim = work->points.ndim};
    memcpy(bare.shape, work->points.shape, sizeof bare.shape);
    for (int array = work->input_count; array < job_array_count(work); array++)
        for (int component = 0; component < work->arrays[array].components; component++)
            TRY(check_overlaps_of(b, &bare, array, component));
    return STENCL_OK;
}

static stencl_status bind_all(binder *b, const stencl_array *inputs, const stencl_array *outputs,
                              const double *scalars)
{
    const stencl_operator *op = b->op;
    REQUIRE(op);
    REQUIRE(outputs);
    if (op->stencil.run_scalar_count > 0)
        REQUIRE(scalars);
    TRY(bind_inputs(b, inputs));
    for (int index = 0; index < op->output_count; index++)
        TRY(bind_array(b, outputs, op->input_count + index));
    b->work->totals = NULL;
    b->work->scalars = scalars;
    return STENCL_OK;
}

stencl_status operator_bind(const stencl_operator *op, const stencl_array *inputs,
                            const stencl_array *outputs, const double *scalars, bool in_memory,
                            job *work)
{
    binder b = {.op = op, .in_memory = in_memory, .work = work};
    TRY(bind_all(&b, inputs, outputs, scalars));
    return in_memory && grid_count(&work->points) > 0 ? check_overlaps(&b) : STENCL_OK;
}

stencl_status operator_bind_overlapping(const stencl_operator *op, const stencl_array *inputs,
                                        const stencl_array *outputs, const double *scalars,
                                        job *work)
{
    return bind_all(&(binder){.op = op, .in_memory = true, .work = work}, inputs, outputs, scalars);
}

stencl_status stencl_operator_output(const stencl_operator *op, const stencl_array *inputs,
                                     int index, stencl_array *output)
{
    REQUIRE(op);
    if (index < 0 || index >= op->output_count + op->total_count)
        return FAIL_ARGUMENT("index is %d, and the operator has %d outputs", index,
                             op->output_count + op->total_count);
    job work = {0};
    TRY(bind_inputs(&(binder){.op = op, .work = &work}, inputs));
    if (index >= op->output_count) {
        const stencl_array total = {.dtype = totals_type(op, &work, index - op->output_count)};
        return sized_write(output, &total, sizeof total, "output");
    }
    const int components = op->components[op->input_count + index];
    stencl_array described = {
        .dtype = (stencl_dtype)stencil_result_type(
            &op->stencil, &work, operator_count_fields(op, op->input_count, index)),
        .ndim = op->ndim + (components > 0),
    };
    if (described.ndim > STENCL_MAX_DIMS)
        return FAIL_ARGUMENT("with its components the output would have more than %d axes",
                             STENCL_MAX_DIMS);
    for (int axis = 0; axis < described.ndim; axis++)
        described.shape[axis] = length_on(op, &work.points, components, axis);
    return sized_write(output, &described, sizeof described, "output");
}
