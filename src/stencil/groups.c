#include "stencil/groups.h"

#include "stencil/footprint.h"
#include "stencil/schedule.h"

bool planner_fuses = true;

static group group_of(stencil *st, int first, int count)
{
    group made = {.st = st, .first = first, .count = count};
    made.extent = find_margins(st, first, count, BY_EXTENT, made.margins);
    for (int index = 0; index < count; index++)
        made.has_loops |= group_spec(&made, index)->has_loops;
    return made;
}

/* Whether a stage reads each output of the one before it once, and nothing else; and no other stage
 * reads those. */
static bool takes_over(const stencil *st, int next)
{
    int readers[MAX_FIELDS] = {0};
    for (int index = next; index < st->stage_count; index++) {
        const spec *s = &st->stages[index]->spec;
        for (int input = 0; input < s->input_count; input++) {
            const field_id source = s->inputs[input].source;
            if ((field_stage(source) == next - 1) != (index == next))
                return false;
            readers[field_index(source)] += index == next;
        }
    }
    for (int output = 0; output < st->stages[next - 1]->spec.output_count; output++)
        if (readers[output] != 1)
            return false;
    return true;
}

/* In a group, a stage gets its border from the stages before it, which compute beyond the array.
 * That is exact only for a border that copies, and on an axis that those do not look along. */
static bool borders_carry_over(const group *g, const stage *next)
{
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        if (next->spec.extent.on[axis] > 0 &&
            (g->extent.on[axis] > 0 || next->borders[axis] == STENCL_BORDER_EXTRAPOLATE))
            return false;
    return true;
}

static bool fits_a_launch(const group *g)
{
    int inputs = 0;
    int outputs = 0;
    int words = 0;
    for (int index = 0; index < g->count; index++) {
        const spec *s = group_spec(g, index);
        if (!s->has_loops || s->uses_place || s->reduction_count > 0)
            return false;
        inputs += s->input_count;
        outputs += s->output_count;
        words += s->scalar_count + s->input_count * LOOP_WORDS;
    }
    const int ports = group_spec(g, 0)->input_count + group_spec(g, g->count - 1)->output_count;
    return inputs <= MAX_FIELDS && outputs <= MAX_FIELDS &&
           words + ports * PORT_COMPONENT_STRIDE <= WORD_COUNT;
}

/* The stages before it would mostly compute its borders. */
static bool outreaches_job(const grouping *planned, const stage *next)
{
    for (int own = 0; own < STENCIL_AXES; own++)
        if (planned->is_large && next->spec.extent.on[own] > 0 &&
            next->spec.extent.on[own] >= planned->sizes[own])
            return true;
    return false;
}

static bool try_to_grow(const grouping *planned, const device *target, group *g)
{
    const int next = g->first + g->count;
    if (!planner_fuses || next == g->st->stage_count || g->count == MAX_GROUP_STAGES ||
        !takes_over(g->st, next) || !borders_carry_over(g, g->st->stages[next]) ||
        outreaches_job(planned, g->st->stages[next]))
        return false;
    const group grown = group_of(g->st, g->first, g->count + 1);
    if (!fits_a_launch(&grown) || !schedule_for(target, &grown)->gains(target, &grown, planned))
        return false;
    *g = grown;
    return true;
}

void plan_groups(grouping *planned, const device *target, stencil *st, const job *work)
{
    planned->order = axis_order_of(st, work);
    planned->float64 = job_is_float64(work);
    for (int own = 0; own < st->axis_count; own++)
        planned->sizes[own] = work->points.shape[st->axes[own]];
    planned->is_large = grid_count(&work->points) >= LARGE_JOB_POINTS;
    planned->count = 0;
    if (planner_fuses && st->split && target->info.type == STENCL_DEVICE_CPU) {
        planned->groups[planned->count++] = group_of(st->split, 0, st->split->stage_count);
        return;
    }
    for (int first = 0; first < st->stage_count;) {
        group *g = &planned->groups[planned->count++];
        *g = group_of(st, first, 1);
        while (try_to_grow(planned, target, g))
            continue;
        first += g->count;
    }
}
