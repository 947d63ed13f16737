#include "ops/filters/taps.h"

#include "base/integers.h"
#include "ops/filters/differences.h"

/* Kernels keep the whole box around written-out taps at hand. */
enum { MAX_WRITTEN_BOX = 4096, MAX_WRITTEN_RADIUS = MAX_WRITTEN_TAPS / 2 };

node_id table_weight(spec *s, double weight)
{
    return spec_table(s, spec_add_to_table(s, weight));
}

static bool suits_writing_out(const tap *taps, int count)
{
    int used = 0;
    int64_t radius[STENCIL_AXES] = {0};
    for (int index = 0; index < count; index++) {
        if (taps[index].weight == 0)
            continue;
        used++;
        for (int axis = 0; axis < STENCIL_AXES; axis++)
            radius[axis] = max64(radius[axis], abs64(taps[index].offset.on[axis]));
    }
    int64_t box = 1;
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        if (radius[axis] > MAX_WRITTEN_RADIUS)
            return false;
        box *= 2 * radius[axis] + 1;
    }
    return used <= MAX_WRITTEN_TAPS && box <= MAX_WRITTEN_BOX;
}

node_id tap_sum(spec *s, int source, int border_scalar, const tap *taps, int count)
{
    if (!suits_writing_out(taps, count))
        return tap_loop(s, source, border_scalar, taps, count, NULL);
    const int input = spec_add_input(s, source, border_scalar);
    node_id sum = NO_NODE;
    for (int index = 0; index < count; index++) {
        if (taps[index].weight == 0)
            continue;
        const node_id weight = table_weight(s, taps[index].weight);
        sum = add_weighted(s, weight, spec_read(s, input, taps[index].offset), sum);
    }
    return sum == NO_NODE ? spec_constant(s, 0) : sum;
}

static void list_tap(spec *s, spec_input *input, tap listed)
{
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        spec_add_to_table(s, listed.offset.on[axis]);
    spec_add_to_table(s, listed.weight);
    spec_note_read(s, &input->tap_radius, listed.offset);
    input->tap_count++;
}

node_id tap_loop(spec *s, int source, int border_scalar, const tap *taps, int count,
                 const offsets *base)
{
    const int index = spec_add_input(s, source, border_scalar);
    spec_input *input = &s->inputs[index];
    input->first_tap = s->table_count;
    input->has_base = base != NULL;
    if (base)
        list_tap(s, input, (tap){*base, 0});
    for (int next = 0; next < count; next++)
        if (taps[next].weight != 0)
            list_tap(s, input, taps[next]);
    return spec_read(s, index, CENTRE);
}
