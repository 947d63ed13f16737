#include "stencil/groups.h"

#include "base/integers.h"
#include "stencil/footprint.h"
#include "stencil/schedule.h"

bool planner_fuses = true;

static group group_of(stencil *st, int first, int count, bool float64)
{
    const int arithmetic = st->stages[first]->arithmetic;
    group made = {.st = st, .first = first, .count = count};
    made.float64 = arithmetic == NO_TYPE ? float64 : arithmetic == TYPE_FLOAT64;
    made.extent = find_margins(st, first, count, BY_EXTENT, made.margins);
    for (int index = 0; index < count; index++)
        made.has_loops |= group_spec(&made, index)->has_loops;
    return made;
}

stencl_border group_border(const group *g, int axis)
{
    for (int index = 0; index < g->count; index++)
        if (group_spec(g, index)->extent.on[axis] > 0)
            return group_stage(g, index)->borders[axis];
    return STENCL_BORDER_CLAMP;
}

/* Whether a later stage puts another border around something that was computed before this one. */
static bool is_overwritten(const group *g, int index, int axis)
{
    for (int later = index + 1; later < g->count; later++) {
        const spec *s = group_spec(g, later);
        if (group_stage(g, later)->borders[axis] == group_stage(g, index)->borders[axis])
            continue;
        for (const spec_input *input = s->inputs; input < s->inputs + s->input_count; input++) {
            const int maker = field_stage(input->source) - g->first;
            if (input->extent.on[axis] > 0 && maker >= 0 && maker < index)
                return true;
        }
    }
    return false;
}

bool border_carries_over(const group *g, int index, int axis)
{
    const stencl_border border = group_stage(g, index)->borders[axis];
    bool carries = border != STENCL_BORDER_CONSTANT && border != STENCL_BORDER_EXTRAPOLATE;
    for (int earlier = 0; earlier < index; earlier++) {
        const spec *s = group_spec(g, earlier);
        const bool wraps_too =
            border == STENCL_BORDER_WRAP && group_stage(g, earlier)->borders[axis] == border;
        carries &= !s->uses_place && (s->extent.on[axis] == 0 || wraps_too);
    }
    return carries && !is_overwritten(g, index, axis);
}

bool group_reads_overhang(const group *g)
{
    for (int index = 0; index < g->count; index++) {
        const spec *s = group_spec(g, index);
        for (const spec_input *input = s->inputs; input < s->inputs + s->input_count; input++)
            if (field_stage(input->source) < g->first && !is_centre(input->extent) &&
                field_overhangs(g->st, input->source))
                return true;
    }
    return false;
}

/* Whether only its last stage has to store anything. */
static bool is_closed(const group *g)
{
    const int last = g->first + g->count - 1;
    if (g->st->stages[last]->makes_columns)
        return false;
    for (int index = g->first; index < last; index++)
        if (g->st->stages[index]->stored_type != NO_TYPE ||
            g->st->stages[index]->arithmetic != g->st->stages[last]->arithmetic)
            return false;
    for (int index = last + 1; index < g->st->stage_count; index++) {
        const spec *s = &g->st->stages[index]->spec;
        for (const spec_input *input = s->inputs; input < s->inputs + s->input_count; input++)
            if (field_stage(input->source) >= g->first && field_stage(input->source) < last)
                return false;
    }
    return true;
}

static bool have_one_border(const group *g, int first, const spec_input *a, int second,
                            const spec_input *b)
{
    if (is_centre(a->extent) || is_centre(b->extent))
        return true;
    const double values[] = {input_border_value(group_spec(g, first), a),
                             input_border_value(group_spec(g, second), b)};
    bool have = real_bits(values[0], true) == real_bits(values[1], true);
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        have &= a->extent.on[axis] == 0 || b->extent.on[axis] == 0 ||
                group_stage(g, first)->borders[axis] == group_stage(g, second)->borders[axis];
    return have;
}

/* A kernel holds each field once, with one border around it. */
static bool agrees_with_other_readers(const group *g, int index, const spec_input *input)
{
    for (int other = 0; other <= index; other++) {
        const spec *s = group_spec(g, other);
        for (const spec_input *read = s->inputs; read < s->inputs + s->input_count; read++)
            if (read->source == input->source && !have_one_border(g, index, input, other, read))
                return false;
    }
    return true;
}

/* A kernel can fold a stage's results just once at each end, and extrapolates y and z in any order.
 */
static bool can_have_borders(const grouping *planned, const group *g, int index,
                             const spec_input *input)
{
    const stage *own = group_stage(g, index);
    if (field_overhangs(g->st, input->source))
        return true;
    int extrapolated = 0;
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        const stencl_border border = own->borders[axis];
        if (input->extent.on[axis] == 0)
            continue;
        extrapolated += border == STENCL_BORDER_EXTRAPOLATE && axis != planned->order.along_rows;
        const bool folds = border != STENCL_BORDER_CLAMP && border != STENCL_BORDER_CONSTANT;
        if (field_stage(input->source) < g->first
                ? border != group_border(g, axis)
                : !border_carries_over(g, index, axis) &&
                      (border == STENCL_BORDER_WRAP ||
                       (folds && planned->lengths[axis] <= g->extent.on[axis])))
            return false;
    }
    return (extrapolated < 2 || !own->spec.reads_corners || index == 0) &&
           agrees_with_other_readers(g, index, input);
}

/* The stages before it would mostly compute its borders. */
static bool outreaches_job(const grouping *planned, const spec *s)
{
    for (int own = 0; own < STENCIL_AXES; own++)
        if (planned->is_large && s->extent.on[own] > 0 && s->extent.on[own] >= planned->sizes[own])
            return true;
    return false;
}

/* A launch either has borders or reads what overhangs in its arrays. A chain that overhangs can lie
 * within it too, if its arrays do the padding and it has the chain's end. */
static bool agrees_on_overhang(const group *g)
{
    bool has_borders = false;
    for (int index = 0; index < g->count; index++) {
        const spec *s = group_spec(g, index);
        if (stage_reads_overhang(g->st, g->first + index))
            continue;
        has_borders |= !is_centre(s->extent);
        if (!group_stage(g, index)->overhangs)
            continue;
        for (const spec_input *input = s->inputs; input < s->inputs + s->input_count; input++)
            if (field_stage(input->source) >= g->first)
                return false;
    }
    return !has_borders || !(group_reads_overhang(g) || group_stage(g, g->count - 1)->overhangs);
}

static bool can_fuse(const grouping *planned, const group *g)
{
    int inputs = 0;
    int outputs = 0;
    int words = 0;
    int ports = g->first + g->count < g->st->stage_count ? 1 : planned->output_count;
    bool has_port[MAX_STAGES + MAX_FIELDS] = {false};
    for (int index = 0; index < g->count; index++) {
        const spec *s = group_spec(g, index);
        if (index > 0 && outreaches_job(planned, s))
            return false;
        for (const spec_input *input = s->inputs; input < s->inputs + s->input_count; input++) {
            if (!can_have_borders(planned, g, index, input))
                return false;
            const int maker = field_stage(input->source);
            bool *counted = &has_port[maker == NONE ? MAX_STAGES + input->source : maker];
            ports += maker < g->first && !*counted;
            *counted = true;
            words += WORDS_OF_LOOP(input->loop.kind);
        }
        inputs += s->input_count;
        outputs += s->output_count;
        words += s->scalar_count;
    }
    return inputs <= MAX_FIELDS && outputs <= MAX_FIELDS && ports <= MAX_PORTS &&
           words + ports * (PORT_COMPONENT_STRIDE + 1) <= WORD_COUNT && is_closed(g) &&
           agrees_on_overhang(g);
}

static const schedule *schedule_for(const device *target, const grouping *planned, const group *g)
{
    static const schedule *const for_cpus[] = {&row_schedule, NULL};
    static const schedule *const for_others[] = {&block_schedule, &slide_schedule, &march_schedule,
                                                 NULL};
    const schedule *const *next = target->info.type == STENCL_DEVICE_CPU ? for_cpus : for_others;
    while (*next && !(*next)->takes(target, g, planned))
        next++;
    return *next;
}

static bool repeats(const group *g, int first)
{
    bool does = first + g->count <= g->st->stage_count;
    for (int index = 0; does && index < g->count; index++)
        does =
            hash_equal(group_spec(g, index)->identity, g->st->stages[first + index]->spec.identity);
    return does;
}

/* Stages that come a third time are cut as before, which spares them another program. */
static int most_stages(const grouping *planned, const stencil *st, int first)
{
    if (planned->count >= 2) {
        const group *latest = &planned->groups[planned->count - 1];
        if (repeats(latest, latest[-1].first) && repeats(latest, first))
            return latest->count;
    }
    return planner_fuses ? (int)min64(st->stage_count - first, MAX_GROUP_STAGES) : 1;
}

/* The longest that some schedule takes. */
static group group_from(const grouping *planned, const device *target, stencil *st, int first,
                        bool float64)
{
    const int least = 1 + st->stages[first]->makes_columns;
    for (int count = (int)max64(most_stages(planned, st, first), least);; count--) {
        group g = group_of(st, first, count, float64);
        if (count == least || can_fuse(planned, &g))
            g.schedule = schedule_for(target, planned, &g);
        if (g.schedule)
            return g;
    }
}

void plan_groups(grouping *planned, const device *target, stencil *st, const job *work)
{
    const bool float64 = job_is_float64(work);
    planned->order = axis_order_of(st, work);
    for (int own = 0; own < st->axis_count; own++) {
        planned->sizes[own] = work->points.shape[st->axes[own]];
        planned->lengths[own] = grid_extent(&work->points, st->axes[own]);
    }
    planned->is_large = grid_count(&work->points) >= LARGE_JOB_POINTS;
    planned->output_count = work->output_count + stencil_last_stage(st)->spec.reduction_count;
    planned->count = 0;
    if (planner_fuses && st->split && target->info.type == STENCL_DEVICE_CPU)
        st = st->split;
    for (int first = 0; first < st->stage_count; first += planned->groups[planned->count++].count)
        planned->groups[planned->count] = group_from(planned, target, st, first, float64);
}
