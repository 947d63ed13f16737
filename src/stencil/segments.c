#include "stencil/segments.h"

#include "base/integers.h"

#include <string.h>

typedef struct tap_cutter {
    const slide_shape *limits;
    segment *segments;
    panel *panels;
    tap_counts counts;
    panel latest;
} tap_cutter;

/* Grows the panel to hold a segment too, if a tile has room for that. */
static bool take_in(const slide_shape *limits, panel *held, const segment *taps)
{
    const int64_t top = min64(held->offset[AXIS_Y], taps->offset[AXIS_Y]);
    const int64_t left = min64(held->offset[AXIS_X], taps->offset[AXIS_X]);
    const int64_t rows = max64(held->offset[AXIS_Y] + held->rows, taps->offset[AXIS_Y] + 1) - top;
    const int64_t columns =
        max64(held->offset[AXIS_X] + held->columns, taps->offset[AXIS_X] + taps->count) - left;
    if (held->offset[AXIS_Z] != taps->offset[AXIS_Z] || rows > limits->panel_rows ||
        columns > limits->panel_columns)
        return false;
    *held = (panel){{held->offset[AXIS_Z], (int)top, (int)left}, (int)rows, (int)columns, 0};
    return true;
}

static void add_segment(tap_cutter *c, const segment *taps)
{
    if (c->segments)
        c->segments[c->counts.segments] = *taps;
    c->counts.segments++;
    if (c->limits->panel_rows == 0)
        return;
    if (c->counts.panels == 0 || !take_in(c->limits, &c->latest, taps)) {
        c->latest = (panel){.rows = 1, .columns = taps->count};
        memcpy(c->latest.offset, taps->offset, sizeof taps->offset);
        c->counts.panels++;
    }
    c->latest.end_segment = c->counts.segments;
    if (c->panels)
        c->panels[c->counts.panels - 1] = c->latest;
}

tap_counts cut_taps(const spec_loop *loop, const input_form *input, const variant *chosen,
                    segment *segments, panel *panels)
{
    tap_cutter c = {.limits = &chosen->slides, .segments = segments, .panels = panels};
    const int axis = input->loop_axis;
    segment open = {.count = 0};
    int used = 0;
    for (const tap *next = loop->taps; next < loop->taps + loop->count; next++) {
        if (next->weight == 0)
            continue;
        const offsets at = variant_offsets(chosen, next->offset);
        const offsets start = along(at, axis, -open.count);
        if (open.count > 0 && (open.ends_run || open.count == input->window ||
                               memcmp(start.on, open.offset, sizeof start.on) != 0)) {
            add_segment(&c, &open);
            open.count = 0;
        }
        if (open.count++ == 0)
            memcpy(open.offset, at.on, sizeof at.on);
        open.ends_run = ++used % RUN_TERMS == 0;
    }
    open.ends_run = true;
    if (open.count > 0)
        add_segment(&c, &open);
    return c.counts;
}
