#include "stencil/clusters.h"

#include "stencil/groups.h"

enum {
    /* More would take a GPU thread's registers. */
    MAX_MERGED_SUMS = 6,
    MAX_MERGED_INPUTS = 8,
    MAX_MERGED_NODES = 512,
    /* Wider rows of two inputs are too many for the launch that joins a GPU's last two axes. */
    MAX_MERGED_GPU_RADIUS = 12,
};

/* What some stages come to together. */
typedef struct summary {
    int inputs, outputs, scalars, sums, nodes, stages_with_loops;
    offsets extent;
    stencl_border borders[STENCIL_AXES];
    bool reads_off_centre;
    bool has_taps;
    bool needs_blocks; /* no kernel with loops has places or reductions */
    bool is_at_odds;
} summary;

typedef struct sorter {
    const stencil *st;
    bool for_cpu;
    stage_notes *notes;
} sorter;

static bool is_in(const sorter *so, int index, int cluster)
{
    return index != NONE && so->notes[index].needed_outputs != 0 &&
           so->notes[index].cluster == cluster;
}

static void add_inputs(const sorter *so, summary *sum, int index, int cluster)
{
    const spec *s = &so->st->stages[index]->spec;
    for (int own = 0; own < s->input_count; own++) {
        const spec_input *input = &s->inputs[own];
        if ((so->notes[index].needed_inputs >> own & 1) == 0)
            continue;
        const bool is_merged = is_in(so, field_stage(input->source), cluster);
        sum->is_at_odds |= is_merged && (!is_centre(input->extent) || input->loop.kind != NO_LOOP);
        sum->inputs += !is_merged;
        sum->sums += __builtin_popcount((unsigned)input->loop.sums);
        sum->reads_off_centre |= !is_centre(input->radius);
        sum->has_taps |= input->loop.kind == LOOP_TAPS;
    }
}

static void add_stage(const sorter *so, summary *sum, int index, int cluster)
{
    const stage *own = so->st->stages[index];
    const spec *s = &own->spec;
    add_inputs(so, sum, index, cluster);
    sum->outputs += index < so->st->stage_count - 1 ? s->output_count : 0;
    sum->scalars += s->scalar_count;
    sum->nodes += s->node_count;
    sum->stages_with_loops += s->has_loops;
    sum->needs_blocks |= s->uses_place || s->reduction_count > 0;
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        if (s->extent.on[axis] == 0)
            continue;
        sum->is_at_odds |= sum->extent.on[axis] > 0 && sum->borders[axis] != own->borders[axis];
        sum->borders[axis] = own->borders[axis];
    }
    widen(&sum->extent, s->extent);
}

static bool loops_agree(const sorter *so, const summary *sum)
{
    const int axes = (sum->extent.on[0] > 0) + (sum->extent.on[1] > 0) + (sum->extent.on[2] > 0);
    const int radius = sum->extent.on[0] + sum->extent.on[1] + sum->extent.on[2];
    if (!so->for_cpu && sum->stages_with_loops > 1 && radius > MAX_MERGED_GPU_RADIUS)
        return false;
    return sum->sums == 0 || (!sum->reads_off_centre && !sum->needs_blocks &&
                              (sum->has_taps ? sum->inputs == 1 : axes == 1));
}

/* Whether a stage other than `last` reads the cluster from outside. */
static bool has_other_readers(const sorter *so, int cluster, int last)
{
    for (int index = 0; index < so->st->stage_count; index++) {
        if (index == last || (index < last && is_in(so, index, cluster)))
            continue;
        const spec *s = &so->st->stages[index]->spec;
        for (int own = 0; own < s->input_count; own++) {
            const int maker = field_stage(s->inputs[own].source);
            if (so->notes[index].needed_inputs >> own & 1 && maker < last &&
                is_in(so, maker, cluster))
                return true;
        }
    }
    return false;
}

static bool can_join(const sorter *so, int joiner, int cluster)
{
    const stage_notes *own = &so->notes[joiner];
    summary sum = {0};
    for (int index = 0; index < joiner; index++) {
        if (!is_in(so, index, cluster))
            continue;
        if (so->notes[index].float64 != own->float64 || so->notes[index].stored_type != NO_TYPE)
            return false;
        add_stage(so, &sum, index, cluster);
    }
    add_stage(so, &sum, joiner, cluster);
    const bool is_last = joiner == so->st->stage_count - 1;
    const int ports = sum.inputs + (is_last ? so->st->stages[joiner]->spec.output_count : 1);
    return !sum.is_at_odds && loops_agree(so, &sum) && sum.inputs <= MAX_MERGED_INPUTS &&
           ports <= MAX_PORTS && sum.outputs <= MAX_FIELDS && sum.scalars <= MAX_SCALARS &&
           sum.sums <= MAX_MERGED_SUMS && sum.nodes <= MAX_MERGED_NODES &&
           (own->stored_type == NO_TYPE || !has_other_readers(so, cluster, joiner));
}

static int latest_source(const sorter *so, int index)
{
    const spec *s = &so->st->stages[index]->spec;
    int latest = 0;
    for (int own = 0; own < s->input_count; own++) {
        const int maker = field_stage(s->inputs[own].source);
        if (so->notes[index].needed_inputs >> own & 1 && maker != NONE &&
            so->notes[maker].cluster > latest)
            latest = so->notes[maker].cluster;
    }
    return latest;
}

int find_clusters(const stencil *st, bool for_cpu, stage_notes *notes)
{
    const sorter so = {st, for_cpu, notes};
    int count = 0;
    for (int index = 0; index < st->stage_count; index++) {
        if (notes[index].needed_outputs == 0)
            continue;
        int cluster = planner_fuses ? latest_source(&so, index) : count;
        while (cluster < count && !can_join(&so, index, cluster))
            cluster++;
        notes[index].cluster = cluster;
        count += cluster == count;
    }
    return count;
}
