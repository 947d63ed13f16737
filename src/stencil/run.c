/* Each group but the last writes a temporary, with a component for each output. A job too large for
 * them goes a box at a time, and every group then computes its margin around that box. */
#include "stencil/run.h"

#include "base/error.h"
#include "base/integers.h"
#include "runtime/rehearsal.h"
#include "stencil/boxes.h"
#include "stencil/footprint.h"
#include "stencil/launch.h"
#include "stencil/lower.h"
#include "stencil/tables.h"

#include <stdlib.h>

enum {
    CPU_TEMPORARY_BYTES = 96 << 20,
    GPU_TEMPORARY_BYTES = INT32_MAX,
    TEMPORARY_ALIGNMENT = 256,
    /* Where memory allows, a box keeps this many radii, and points in a row. */
    THICK_RADII = 8,
    LONG_RUN_POINTS = 4096,
};

typedef struct runner {
    stencl_context *context;
    stencil *st;
    const job *work;
    grouping planned;
    int64_t box[STENCL_MAX_DIMS];
    footprint held; /* around a box, by every temporary */
    int field_count;
    stencl_dtype types[MAX_STAGES];
    int first_fields[MAX_STAGES]; /* of each stage that ends a group, among all temporaries' */
    int64_t widest_element;
    view temporary; /* the first field, from the corner of what is held, with strides in elements */
} runner;

int64_t stencil_temporary_limit(const stencl_context *context, const stencil *st)
{
    const stencl_device_info *info = &context->device.info;
    const int64_t wanted =
        info->type == STENCL_DEVICE_CPU ? CPU_TEMPORARY_BYTES : GPU_TEMPORARY_BYTES;
    const int64_t allowed =
        (int64_t)(info->memory / 16 < info->largest_buffer ? info->memory / 16
                                                           : info->largest_buffer);
    return st->stage_count > 1 ? min64(wanted, allowed) : 0;
}

static int last_stage_of(const group *g)
{
    return g->first + g->count - 1;
}

static bool reads_temporaries(const group *g)
{
    bool reads = false;
    for (int index = 0; index < g->count; index++) {
        const spec *s = group_spec(g, index);
        for (const spec_input *input = s->inputs; input < s->inputs + s->input_count; input++)
            reads |= field_stage(input->source) != NONE && field_stage(input->source) < g->first;
    }
    return reads;
}

static bool is_read_from(const stencil *st, int maker, int first_reader)
{
    for (int index = first_reader; index < st->stage_count; index++) {
        const spec *s = &st->stages[index]->spec;
        for (const spec_input *input = s->inputs; input < s->inputs + s->input_count; input++)
            if (field_stage(input->source) == maker)
                return true;
    }
    return false;
}

/* The first place for a group's outputs that holds nothing that it, or a later one, reads. */
static int free_fields(const runner *r, const group *g, int count)
{
    int first = 0;
    for (const group *other = r->planned.groups; other < g;) {
        const int maker = last_stage_of(other++);
        const int end = r->first_fields[maker] + r->st->stages[maker]->spec.output_count;
        if (first < end && r->first_fields[maker] < first + count &&
            is_read_from(r->st, maker, g->first)) {
            first = end;
            other = r->planned.groups;
        }
    }
    return first;
}

static void plan(runner *r, const device *target, stencil *st, const job *work)
{
    r->work = work;
    r->field_count = 0;
    r->widest_element = 0;
    plan_groups(&r->planned, target, st, work);
    st = r->st = r->planned.groups[0].st;
    offsets held = CENTRE;
    for (const group *g = r->planned.groups; g < r->planned.groups + r->planned.count - 1; g++) {
        offsets unused[MAX_GROUP_STAGES];
        const offsets next_reach = find_margins(st, g[1].first, g[1].count, BY_REACH, unused);
        const int stored = st->stages[last_stage_of(g)]->stored_type;
        const int type = stored != NO_TYPE ? stored : g->float64 ? TYPE_FLOAT64 : TYPE_FLOAT32;
        r->types[last_stage_of(g)] = (stencl_dtype)type;
        r->widest_element = max64(r->widest_element, type_size(type));
        if (reads_temporaries(g + 1))
            widen(&held, offsets_sum(st->margins[last_stage_of(g + 1)], next_reach));
        const int count = group_spec(g, g->count - 1)->output_count;
        const int first = r->first_fields[last_stage_of(g)] = free_fields(r, g, count);
        r->field_count = (int)max64(r->field_count, first + count);
    }
    r->held = footprint_within(st, held);
}

/* A border that wraps reads the far end, which only a box of the whole axis holds. */
static bool keeps_whole(const runner *r, int axis)
{
    return r->held.wraps[axis] && r->held.radius[axis] > 0;
}

stencl_status stencil_temporaries(const stencl_context *context, stencil *st, const job *work,
                                  temporary_needs *needs)
{
    runner r;
    TRY(stencil_lower(&context->device, st, work, &st));
    plan(&r, &context->device, st, work);
    *needs =
        (temporary_needs){r.field_count * r.widest_element, stencil_temporary_limit(context, st)};
    for (int axis = 0; axis < work->points.ndim; axis++)
        if (keeps_whole(&r, axis))
            needs->limit = INT64_MAX;
    return STENCL_OK;
}

/* Adds the neighbours that temporaries have beyond the array, if any stage computes there. */
static grid with_overhang(const runner *r, grid points)
{
    bool overhangs = false;
    for (int index = 0; index < r->st->stage_count; index++)
        overhangs |= r->st->stages[index]->overhangs;
    for (int axis = 0; axis < points.ndim && overhangs; axis++) {
        points.before[axis] = max64(points.before[axis], r->held.radius[axis]);
        points.after[axis] = max64(points.after[axis], r->held.radius[axis]);
    }
    return points;
}

/* Lays the temporaries out for boxes of one shape, and gives their size. */
static int64_t lay_out(void *data, const int64_t *box)
{
    runner *r = data;
    grid trimmed = r->work->points;
    footprint_trim(&r->held, &trimmed);
    trimmed = with_overhang(r, trimmed);
    r->temporary = (view){0};
    int64_t elements = 1;
    for (int rank = trimmed.ndim - 1; rank >= 0; rank--) {
        const int axis = r->planned.order.axes[rank];
        r->temporary.strides[axis] = elements;
        elements *= keeps_whole(r, axis) ? grid_extent(&trimmed, axis)
                                         : footprint_extent(&r->held, &trimmed, axis, box[axis]);
    }
    r->temporary.component_stride = round_up(elements * r->widest_element, TEMPORARY_ALIGNMENT);
    return r->field_count * r->temporary.component_stride;
}

/* The outputs of a stage that ends a group, at the first point of the box that has `held`. */
static view temporary_of(const runner *r, int stage_index, const grid *held)
{
    view found = r->temporary;
    found.components = r->st->stages[stage_index]->spec.output_count;
    found.offset = r->first_fields[stage_index] * found.component_stride;
    found.dtype = r->types[stage_index];
    const grid whole = with_overhang(r, *held);
    for (int axis = 0; axis < held->ndim; axis++) {
        found.strides[axis] *= (int64_t)stencl_dtype_size(found.dtype);
        found.offset += whole.before[axis] * found.strides[axis];
    }
    return found;
}

/* Gives the group's own job the arrays that its stages read, each once. */
static stencl_status bind_inputs(const runner *r, const job *box, const grid *held, const group *g,
                                 group_job *own)
{
    int makers[MAX_ARRAYS]; /* of each so far: a stage, or an array of the box counted downward */
    const int output_count =
        last_stage_of(g) == g->st->stage_count - 1 ? r->planned.output_count : 1;
    field_place *place = own->inputs;
    for (int index = 0; index < g->count; index++) {
        const spec *s = group_spec(g, index);
        for (int input = 0; input < s->input_count; input++, place++) {
            const field_id source = s->inputs[input].source;
            const int stage_index = field_stage(source);
            *place = stage_index == NONE ? job_find_field(box, 0, source)
                                         : (field_place){NONE, field_index(source)};
            if (stage_index >= g->first)
                continue;
            const int maker = stage_index == NONE ? NONE - place->array : stage_index;
            int port = 0;
            while (port < own->work.input_count && makers[port] != maker)
                port++;
            if (port + output_count == MAX_PORTS)
                return FAIL(STENCL_ERROR_UNSUPPORTED,
                            "a pipeline's outputs, and the stages that they come from, are more "
                            "than %d in all",
                            MAX_PORTS);
            if (port == own->work.input_count) {
                makers[own->work.input_count++] = maker;
                own->work.arrays[port] = stage_index == NONE ? box->arrays[place->array]
                                                             : temporary_of(r, stage_index, held);
            }
            place->array = port;
        }
    }
    return STENCL_OK;
}

/* Only a GPU's slowest kernel computes beyond the array. This leaves the job with the rest. */
static stencl_status launch_rims(const runner *r, const group *g, group_job *own,
                                 const grid *wanted)
{
    for (int axis = 0; axis < wanted->ndim; axis++) {
        const int64_t rim = wanted->before[axis];
        for (int side = 0; side < 2 && rim > 0; side++) {
            group_job part = *own;
            job_narrow(&part.work, axis, side * (rim + wanted->shape[axis]), rim);
            TRY(launch_group(r->context, &r->planned, g, &part));
        }
        job_narrow(&own->work, axis, rim, wanted->shape[axis]);
    }
    return STENCL_OK;
}

static stencl_status run_group(const runner *r, const job *box, const grid *held, const group *g)
{
    group_job own;
    job *work = &own.work;
    work->points = reads_temporaries(g) ? *held : box->points;
    if (group_reads_overhang(g))
        work->points = with_overhang(r, *held);
    work->input_count = 0;
    work->totals = NULL;
    work->scalars = box->scalars;
    TRY(bind_inputs(r, box, held, g, &own));
    view *outputs = &work->arrays[work->input_count];
    if (last_stage_of(g) == g->st->stage_count - 1) {
        work->output_count = box->output_count;
        memcpy(outputs, &box->arrays[box->input_count], (size_t)box->output_count * sizeof(view));
        work->totals = box->totals;
        for (int index = 0; box->totals && index < box->totals->count; index++)
            outputs[work->output_count++] = box->totals->places[index];
        return launch_group(r->context, &r->planned, g, &own);
    }
    work->output_count = 1;
    *outputs = temporary_of(r, last_stage_of(g), held);
    const footprint margin = footprint_within(r->st, r->st->margins[last_stage_of(g)]);
    grid wanted = *held;
    footprint_trim(&margin, &wanted);
    if (group_stage(g, g->count - 1)->overhangs) {
        memcpy(wanted.before, margin.radius, sizeof wanted.before);
        memcpy(wanted.after, margin.radius, sizeof wanted.after);
    }
    for (int axis = 0; axis < wanted.ndim; axis++)
        job_narrow(work, axis, -wanted.before[axis], grid_extent(&wanted, axis));
    if (group_stage(g, g->count - 1)->overhangs && !group_reads_overhang(g))
        TRY(launch_rims(r, g, &own, &wanted));
    return launch_group(r->context, &r->planned, g, &own);
}

static stencl_status run_box(void *data, const job *box, const int64_t *start)
{
    (void)start;
    const runner *r = data;
    grid held = box->points;
    footprint_trim(&r->held, &held);
    for (int index = 0; index < r->planned.count; index++)
        TRY(run_group(r, box, &held, &r->planned.groups[index]));
    return STENCL_OK;
}

static stencl_status run_boxes(void *data)
{
    runner *r = data;
    return for_each_box(r->work, r->box, run_box, r);
}

static stencl_status plan_and_run(stencl_context *context, stencil *st, const job *work)
{
    runner r;
    r.context = context;
    plan(&r, &context->device, st, work);
    bool float64 = false;
    for (int index = 0; index < r.planned.count; index++)
        float64 |= r.planned.groups[index].float64;
    if (float64 && !context->device.info.has_float64)
        return FAIL(STENCL_ERROR_UNSUPPORTED,
                    "%s has no float64, which float64 arrays and 32-bit integer inputs need",
                    context->device.info.name);
    if (r.planned.count == 1)
        return run_group(&r, work, &work->points, r.planned.groups);

    int64_t *box = memcpy(r.box, work->points.shape, sizeof r.box);
    const footprint reads = footprint_within(st, st->radius);
    box_cutter cutter = {&work->points, r.planned.order.axes, reads.radius, lay_out, &r,
                         .box = box};
    for (int axis = 0; axis < work->points.ndim; axis++)
        cutter.keeps_whole[axis] = keeps_whole(&r, axis);
    const int64_t limit = stencil_temporary_limit(context, st);
    box_cut(&cutter, THICK_RADII, LONG_RUN_POINTS, limit);
    box_cut(&cutter, 2, LONG_RUN_POINTS, limit);
    /* What is left to cut only makes a group read again, and not compute again. */
    cutter.radius = r.held.radius;
    box_cut(&cutter, 2, 1, limit);
    const size_t bytes = (size_t)lay_out(&r, box);
    TRY(context_scratch(context, SCRATCH_TEMPORARIES, bytes, &r.temporary.block));
    if (!st->has_run)
        TRY(rehearse(context, run_boxes, &r));
    st->has_run = true;
    return run_boxes(&r);
}

/* A kernel tells its own limit only once it is built, which is before any output is written. */
stencl_status stencil_run(stencl_context *context, stencil *st, const job *work)
{
    TRY(stencil_lower(&context->device, st, work, &st));
    stencl_status status;
    int limit;
    do {
        limit = context->device.baked_group_limit;
        status = plan_and_run(context, st, work);
    } while (limit != context->device.baked_group_limit);
    return status;
}

void stencil_free(stencil *st)
{
    while (st->lowered) {
        stencil *lowered = st->lowered;
        st->lowered = lowered->lowered;
        tables_free(lowered);
        stencil_free_stages(lowered);
        free(lowered);
    }
    tables_free(st);
    stencil_free_stages(st);
}
