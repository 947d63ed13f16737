/* Checks a caller's arrays against an operator. */
#include "base/error.h"
#include "base/sized.h"
#include "ops/operator.h"
#include "runtime/overlap.h"

#include <inttypes.h>

typedef struct binder {
    const stencl_operator *op;
    bool in_memory;
    job *work;
    const char *names[MAX_ARRAYS]; /* of the job's arrays */
    bool has_neighbours[MAX_ARRAYS];
    bool neighbours_known;
} binder;

static const char *port_name(const stencl_operator *op, int port_index)
{
#define NUMBERED(name)                                                                             \
    name " 0", name " 1", name " 2", name " 3", name " 4", name " 5", name " 6", name " 7",        \
        name " 8", name " 9", name " 10"
    static const char *const inputs[] = {NUMBERED("input")};
    static const char *const outputs[] = {NUMBERED("output")};
    if (port_index < op->input_count)
        return op->input_count == 1 ? "the input" : inputs[port_index];
    return op->output_count == 1 ? "the output" : outputs[port_index - op->input_count];
}

static int component_axis(const stencl_operator *op)
{
    return op->layout == STENCL_LAYOUT_PLANAR ? 0 : op->ndim;
}

static void remove_entry(int64_t *list, int index)
{
    memmove(list + index, list + index + 1, (size_t)(STENCL_MAX_DIMS - 1 - index) * sizeof *list);
    list[STENCL_MAX_DIMS - 1] = 0;
}

/* Leaves the first component's view, and gives the stride from one component to the next. */
static stencl_status split_components(const stencl_operator *op, int components, const char *name,
                                      view *elements, grid *points, int64_t *stride)
{
    const int axis = component_axis(op);
    if (points->shape[axis] != components)
        return FAIL_ARGUMENT("%s must have the shape %d on its %s axis, for the components, and "
                             "has %" PRId64,
                             name, components, axis == 0 ? "first" : "last", points->shape[axis]);
    *stride = elements->strides[axis];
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
                                 name, points->shape[axis], axis, b->names[0], shared->shape[axis]);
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
static stencl_status bind_port(binder *b, const stencl_array *list, int port_index)
{
    const stencl_operator *op = b->op;
    job *work = b->work;
    const bool is_input = port_index < op->input_count;
    const size_t index = (size_t)(is_input ? port_index : port_index - op->input_count);
    const char *name = port_name(op, port_index);
    const int components = op->ports[port_index].components;
    stencl_array array;
    view elements;
    grid points;
    const void *given = (const char *)list + index * list->struct_size;
    TRY(view_from_array(given, name, &array, &elements, &points));
    if (points.ndim != op->ndim + (components > 0))
        return FAIL_ARGUMENT("%s has %d axes (ndim), and must have the shape of %d%s", name,
                             points.ndim, op->ndim,
                             components ? " and one for the components" : "");
    if (b->in_memory) {
        TRY(view_check_memory(op->context, &array, name, !is_input, &elements, &points));
    } else {
        elements.block = NULL;
        elements.host = NULL;
    }

    int64_t component_stride = 0;
    if (components > 0)
        TRY(split_components(op, components, name, &elements, &points, &component_stride));
    const bool has_neighbours =
        is_input && stencil_reads_neighbours(&op->stencil, work->input_count);
    TRY(match_grid(b, name, &points, port_index == 0, has_neighbours));
    for (int component = 0; component == 0 || component < components; component++) {
        const int slot = work->input_count + work->output_count;
        *(is_input ? &work->input_count : &work->output_count) += 1;
        work->arrays[slot] = elements;
        b->names[slot] = name;
        b->has_neighbours[slot] = has_neighbours;
        elements.offset += component_stride;
    }
    return STENCL_OK;
}

static stencl_status bind_inputs(binder *b, const stencl_array *inputs)
{
    REQUIRE(inputs);
    b->work->input_count = b->work->output_count = 0;
    for (int index = 0; index < b->op->input_count; index++)
        TRY(bind_port(b, inputs, index));
    return STENCL_OK;
}

static stencl_status check_overlaps(const binder *b)
{
    const job *work = b->work;
    grid bare = {.ndim = work->points.ndim};
    memcpy(bare.shape, work->points.shape, sizeof bare.shape);
    for (int slot = work->input_count; slot < work->input_count + work->output_count; slot++) {
        const view *output = &work->arrays[slot];
        bool overlaps_itself = view_overlaps_itself(output, &bare);
        for (int other = 0; other < slot; other++) {
            const view *earlier = &work->arrays[other];
            if (!views_overlap(output, &bare, earlier,
                               b->has_neighbours[other] ? &work->points : &bare))
                continue;
            const bool may_be_in_place = other < work->input_count && !b->has_neighbours[other];
            if (b->names[other] == b->names[slot])
                overlaps_itself = true;
            else if (!may_be_in_place || !views_coincide(output, earlier, &bare))
                return FAIL_ARGUMENT("%s overlaps %s", b->names[slot], b->names[other]);
        }
        if (overlaps_itself)
            return FAIL_ARGUMENT("%s overlaps itself: its strides give two points one element",
                                 b->names[slot]);
    }
    return STENCL_OK;
}

stencl_status operator_bind(const stencl_operator *op, const stencl_array *inputs,
                            const stencl_array *outputs, const double *scalars, bool in_memory,
                            job *work)
{
    REQUIRE(op);
    REQUIRE(outputs);
    if (op->stencil.run_scalar_count > 0)
        REQUIRE(scalars);
    binder b = {.op = op, .in_memory = in_memory, .work = work};
    TRY(bind_inputs(&b, inputs));
    for (int index = 0; index < op->output_count; index++)
        TRY(bind_port(&b, outputs, op->input_count + index));
    work->scalars = scalars;
    work->table = NULL;
    work->table_offset = 0;
    return in_memory && grid_count(&work->points) > 0 ? check_overlaps(&b) : STENCL_OK;
}

stencl_status stencl_operator_output(const stencl_operator *op, const stencl_array *inputs,
                                     int index, stencl_array *output)
{
    REQUIRE(op);
    if (index < 0 || index >= op->output_count)
        return FAIL_ARGUMENT("index is %d, and the operator has %d outputs", index,
                             op->output_count);
    job work = {0};
    TRY(bind_inputs(&(binder){.op = op, .work = &work}, inputs));
    const int components = op->ports[op->input_count + index].components;
    const int extra_axis = components > 0 ? component_axis(op) : op->ndim;
    stencl_array described = {
        .dtype = job_is_float64(&work) ? STENCL_FLOAT64 : STENCL_FLOAT32,
        .ndim = op->ndim + (components > 0),
    };
    if (described.ndim > STENCL_MAX_DIMS)
        return FAIL_ARGUMENT("with its components the output would have more than %d axes",
                             STENCL_MAX_DIMS);
    for (int axis = 0; axis < described.ndim; axis++)
        described.shape[axis] =
            axis == extra_axis ? components : work.points.shape[axis - (axis > extra_axis)];
    return sized_write(output, &described, sizeof described, "output");
}
