/* The schedule for CPUs: tiles of short rows, dealt out to a few work-items. See cpu/layout.h. */
#include "base/integers.h"
#include "stencil/engine.h"
#include "stencil/ranges.h"
#include "stencil/schedule.h"

#include <string.h>

enum {
    /* Short enough that one row's loads, arithmetic and stores overlap the next one's. */
    ROW_BYTES = 2048,
    FLAT_ROW_BYTES = 6144, /* in 2D, where a ring is only a few rows */
    LONG_ROW_BYTES = 8192, /* the same, for an engine that is slow to start a row */
    NARROWEST_TILE = 64,   /* in pixels */
    MAX_LANES = 16,        /* of an OpenCL vector */
    /* Rows without loops share only the cost of a step. Single ones keep memory evenly busy. */
    CHAIN_BUNDLE_ROWS = 2,
    INTERPRETED_BUNDLE_ROWS = 8,
    AHEAD_ROWS = 2,
    TILE_HEIGHT = 32,
    TILE_DEPTH = 128,
    RING_BYTES = 384 << 10,       /* within any recent second-level cache */
    MAX_TILE_BYTES = 4 << 20,     /* beyond which even short rows are better */
    MAX_TAP_RING_BYTES = 1 << 20, /* of the narrowest tile */
    MAX_SCRATCH_BYTES = 256 << 20,
    MAX_WHOLE_NODES = 1024,
    MAX_COPIED_NODES = 96,
    /* Fusing saves a trip through memory, and costs the earlier stages their margins. */
    MAX_FUSED_RADIUS = 48,
    MAX_FUSED_RADIUS_3D = 12,
    MAX_PLAIN_RADIUS_3D = 4,       /* without loops */
    MAX_INTERPRETED_RADIUS_3D = 1, /* the same in bytecode, which memory does not hold up */
    ITEMS_PER_CORE = 4,
    TASKS_PER_CORE = 64,
    POINTS_PER_ITEM = 1 << 15, /* fewer do not repay waking a thread */
    TERMS_PER_POINT = 16,      /* of loops, that take as long as a small stencil */
    /* Servers report the sum of many caches, most of which a core cannot use. */
    MAX_CACHE_BYTES = 32 << 20,
};

/* Whether one of a pipeline's stages looks along an axis that a later one does too. In a volume,
 * its margin then costs more than the trip through memory. */
static bool joins_filters(const group *g)
{
    for (int index = 0; index < g->count && (g->st->is_lowered || g->st->is_split); index++)
        for (int own = 0; own < STENCIL_AXES; own++)
            if (g->margins[index].on[own] > 0 && group_spec(g, index)->extent.on[own] > 0)
                return true;
    return false;
}

static bool takes(const device *target, const group *g, const grouping *planned)
{
    int axes = 0;
    int radius = 0;
    for (int own = 0; own < STENCIL_AXES; own++) {
        axes += g->extent.on[own] > 0;
        radius = (int)max64(radius, g->extent.on[own]);
    }
    bool pays = axes < STENCIL_AXES || !g->has_loops || !joins_filters(g);
    for (int index = 0; index < g->count; index++)
        pays &= group_spec(g, index)->node_count <= MAX_WHOLE_NODES;
    /* Tiles are narrow on every axis but x, so a group that leaves out x had better go alone. */
    const bool has_rows =
        planned->order.along_rows == NONE || g->extent.on[planned->order.along_rows] > 0;
    const int most = axes <= 2 && has_rows                     ? MAX_FUSED_RADIUS
                     : g->has_loops                            ? MAX_FUSED_RADIUS_3D
                     : engine_traits_for(target, g).interprets ? MAX_INTERPRETED_RADIUS_3D
                                                               : MAX_PLAIN_RADIUS_3D;
    return g->count == 1 + group_stage(g, 0)->makes_columns || (pays && radius <= most);
}

/* Of the ring that an input holds, for all who read it. */
static ring_layout measure_ring(const group *g, const variant *chosen, int holder)
{
    const kernel_form *form = &chosen->form;
    offsets margin = CENTRE;
    offsets reach = CENTRE;
    ring_layout ring = {.oldest = INT32_MAX};
    int highest = INT32_MAX; /* the least margin on y at which it is read */
    for (int input = 0; input < form->input_count; input++) {
        if (form->inputs[input].holder != holder)
            continue;
        const spec_input *read = variant_input(chosen, g, input);
        const offsets own = variant_offsets(chosen, g->margins[form->inputs[input].stage]);
        const offsets extent =
            chosen->rows.gathers_taps ? CENTRE : variant_offsets(chosen, read->extent);
        const int maker = field_stage(read->source) - g->first;
        widen(&margin,
              maker >= 0 ? variant_offsets(chosen, g->margins[maker]) : offsets_sum(own, extent));
        widen(&reach, extent);
        ring.oldest = (int)min64(ring.oldest, own.on[AXIS_Z] - extent.on[AXIS_Z]);
        highest = (int)min64(highest, own.on[AXIS_Y]);
    }
    memcpy(ring.margin, margin.on, sizeof margin.on);
    memcpy(ring.reach, reach.on, sizeof reach.on);
    ring.planes = margin.on[AXIS_Z] + chosen->rows.block[AXIS_Z] - ring.oldest;
    /* A stage starts on a whole block, which may be before its margin. Rows that are read only
     * along x are used up within their step. */
    const int block = chosen->rows.block[AXIS_Y];
    ring.passes = ring.oldest == margin.on[AXIS_Z] && margin.on[AXIS_Y] == highest;
    ring.rows_above =
        ring.passes ? -margin.on[AXIS_Y] : margin.on[AXIS_Y] + (g->count > 1) * (block - 1);
    ring.plane_rows =
        ring.passes ? block : ring.rows_above + chosen->layout.height + margin.on[AXIS_Y];
    return ring;
}

static void lay_out_rings(const group *g, variant *chosen)
{
    const kernel_form *form = &chosen->form;
    tile_layout *layout = &chosen->layout;
    for (int index = 0; index < g->count; index++)
        memcpy(layout->stage_margins[index], variant_offsets(chosen, g->margins[index]).on,
               sizeof layout->stage_margins[index]);
    layout->first_result = 0;
    for (int input = 0; input < form->input_count; input++) {
        if (form->inputs[input].holder != input)
            continue;
        ring_layout *ring = &layout->rings[input];
        *ring = measure_ring(g, chosen, input);
        ring->first_row = layout->first_result;
        layout->first_result += ring->planes * ring->plane_rows;
    }
    for (int input = 0; input < form->input_count; input++)
        layout->rings[input] = layout->rings[form->inputs[input].holder];
}

/* Lays out tiles of the layout's width and height, and gives the size of their rings. */
static int64_t lay_out(const group *g, const engine_traits *engine, variant *chosen)
{
    const kernel_form *form = &chosen->form;
    tile_layout *layout = &chosen->layout;
    const int line = CACHE_LINE / variant_real_size(chosen);
    const int step = chosen->lanes * engine->vectors_at_once;
    const offsets margin = chosen->rows.gathers_taps ? CENTRE : variant_offsets(chosen, g->extent);
    memcpy(layout->margin, margin.on, sizeof margin.on);

    /* A stage with a margin starts on a whole vector, and any may end a vector late. */
    const bool fuses = g->count > 1;
    const int beyond = chosen->rows.gathers_taps ? RUN_TERMS : margin.on[AXIS_X];
    layout->lead = (int)round_up((int64_t)beyond * form->channels, line) + line;
    const int length = (int)round_up((int64_t)layout->width * form->channels, step) + fuses * step;
    /* An odd number of cache lines spreads the rows over all of the cache's sets. */
    layout->pitch = ((length + 2 * layout->lead) / line | 1) * line;
    lay_out_rings(g, chosen);

    layout->first_sum = layout->first_result + form->output_count;
    layout->first_long_sum =
        layout->first_sum + g->has_loops * form->input_count * SUM_KINDS * MAX_BUNDLE_ROWS;
    layout->first_spare = layout->first_long_sum + g->has_loops * 2 * MAX_BUNDLE_ROWS;
    layout->place = layout->first_spare + SPARE_RUNS;
    layout->first_register = layout->place + 1;
    layout->row_count = layout->first_register + engine->register_rows;
    return (int64_t)layout->first_result * layout->pitch * variant_real_size(chosen);
}

static int64_t tile_bytes(const variant *chosen)
{
    return (int64_t)chosen->layout.row_count * chosen->layout.pitch * variant_real_size(chosen) +
           ALIAS_BYTES;
}

static bool taps_outgrow_ring(const group *g, const variant *chosen)
{
    const offsets extent = variant_offsets(chosen, g->extent);
    const double rows = extent.on[AXIS_Y] > 0 ? 2.0 * (MAX_BUNDLE_ROWS + extent.on[AXIS_Y]) : 1;
    const double numbers = (NARROWEST_TILE + 2.0 * extent.on[AXIS_X]) * chosen->form.channels;
    return g->count == 1 && chosen->form.inputs[0].loop == LOOP_TAPS &&
           (2.0 * extent.on[AXIS_Z] + 1) * rows * numbers * variant_real_size(chosen) >
               MAX_TAP_RING_BYTES;
}

static bundle_form choose_bundle(const group *g, const engine_traits *engine, const variant *chosen,
                                 int index)
{
    const kernel_form *form = &chosen->form;
    const stage_form *own = &form->stages[index];
    const offsets extent = variant_offsets(chosen, group_spec(g, index)->extent);
    const bool has_height = extent.on[AXIS_Z] > 0 || extent.on[AXIS_Y] > 0;
    const int slow_axis = variant_offsets(chosen, g->extent).on[AXIS_Y] > 0 ? AXIS_Y : AXIS_Z;
    for (int input = own->first_input; input < own->end_input; input++) {
        const input_form *read = &form->inputs[input];
        if (read->loop == LOOP_ROWS && read->loop_axis != AXIS_X)
            return (bundle_form){read->loop_axis, MAX_BUNDLE_ROWS};
        if (read->loop == LOOP_TAPS && has_height && !chosen->rows.gathers_taps)
            return (bundle_form){extent.on[AXIS_Y] > 0 ? AXIS_Y : AXIS_Z, TAP_ROWS};
    }
    if (g->has_loops)
        return (bundle_form){slow_axis, 1};
    if (engine->interprets && slow_axis == AXIS_Y)
        return (bundle_form){AXIS_Y, INTERPRETED_BUNDLE_ROWS};
    return (bundle_form){slow_axis, g->count > 2 ? CHAIN_BUNDLE_ROWS : 1};
}

static void choose_summed_outputs(const group *g, variant *chosen)
{
    rows_form *rows = &chosen->rows;
    for (int input = 0; input < chosen->form.input_count; input++)
        for (int kind = 0; kind < SUM_KINDS; kind++)
            rows->sum_outputs[input][kind] = NONE;
    for (int index = 0; index < g->count; index++) {
        /* A stored output has room for one row. */
        if (index == g->count - 1 && rows->bundles[index].rows > 1)
            return;
        const spec *s = group_spec(g, index);
        const stage_form *own = &chosen->form.stages[index];
        for (int output = own->first_output; output < own->end_output; output++) {
            const node *value = &s->nodes[s->outputs[output - own->first_output].value];
            if (value->op != OP_SUM || chosen->fitted_types[output] != NO_TYPE)
                continue;
            int *taker = &rows->sum_outputs[own->first_input + value->index][value->sum_kind];
            if (*taker == NONE) {
                *taker = output;
                rows->summed_outputs |= 1 << output;
            }
        }
    }
}

/* It takes a second copy of the last stage's code. */
static bool can_stream_directly(const group *g, const variant *chosen)
{
    const spec *last = group_spec(g, g->count - 1);
    const port_form *port = &chosen->form.ports[chosen->form.port_count - 1];
    const bool is_summed = chosen->rows.summed_outputs >> (chosen->form.output_count - 1);
    return last->output_count == 1 && !is_summed && last->reduction_count == 0 && port->step == 1 &&
           !type_is_wide(port->type) && last->node_count <= MAX_COPIED_NODES;
}

static int row_bytes(const group *g, const engine_traits *engine, bool is_3d)
{
    if (is_3d)
        return ROW_BYTES;
    if (g->has_loops || !engine->interprets)
        return FLAT_ROW_BYTES;
    /* Bytecode's registers are rows too, and have to stay in the first-level cache. */
    return engine->has_one_loop ? LONG_ROW_BYTES : FLAT_ROW_BYTES / 2;
}

static void choose_tile(const group *g, const engine_traits *engine, variant *chosen)
{
    tile_layout *layout = &chosen->layout;
    const bool is_3d =
        variant_offsets(chosen, g->extent).on[AXIS_Y] > 0 && !chosen->rows.gathers_taps;
    const int pixel_bytes = variant_real_size(chosen) * chosen->form.channels;
    layout->width = (int)round_up(row_bytes(g, engine, is_3d) / pixel_bytes, NARROWEST_TILE);
    /* A margin in y costs a fused stage more than its loads, so those tiles stay high. */
    const bool stays_high =
        g->count > 1 && (g->has_loops || variant_offsets(chosen, g->margins[0]).on[AXIS_Y] > 0);
    layout->height = is_3d ? TILE_HEIGHT : 1;
    const int lowest = stays_high ? layout->height : 2 * MAX_BUNDLE_ROWS;
    const int narrowest = g->count > 1 ? 4 * NARROWEST_TILE : NARROWEST_TILE;
    for (;;) {
        const bool is_cached = lay_out(g, engine, chosen) <= RING_BYTES;
        const bool is_too_wide = (!is_cached && g->has_loops && layout->margin[AXIS_Z] > 0) ||
                                 tile_bytes(chosen) > MAX_TILE_BYTES;
        if (!is_cached && layout->height > lowest)
            layout->height /= 2;
        else if (is_too_wide && layout->width > narrowest)
            layout->width = (int)round_up(layout->width / 2, NARROWEST_TILE);
        else
            return;
    }
}

static void choose(const device *target, const group *g, const frame *arranged, variant *chosen)
{
    (void)arranged;
    const engine_traits engine = engine_traits_for(target, g);
    chosen->root = ROOT_ROWS;
    chosen->int16 = !chosen->float64 && fits_int16(group_spec(g, 0), &chosen->form);
    chosen->in_parts = g->count == 1 && group_spec(g, 0)->node_count > MAX_WHOLE_NODES;
    const int vector_bytes = target->vector_bytes >= 64 ? 64 : target->vector_bytes >= 32 ? 32 : 16;
    chosen->lanes = (int)min64(vector_bytes / variant_real_size(chosen), MAX_LANES);

    rows_form *rows = &chosen->rows;
    rows->gathers_taps = taps_outgrow_ring(g, chosen);
    rows->block[AXIS_Z] = rows->block[AXIS_Y] = 1;
    for (int index = 0; index < g->count; index++) {
        const bundle_form own = choose_bundle(g, &engine, chosen, index);
        rows->bundles[index] = own;
        rows->block[own.axis] = (int)max64(rows->block[own.axis], own.rows);
    }
    for (int output = 0; output < chosen->form.output_count; output++)
        for (int axis = 0; axis < STENCIL_AXES; axis++)
            rows->gives_borders |= chosen->form.outputs[output].border[axis] != 0;
    choose_summed_outputs(g, chosen);
    rows->streams_directly = can_stream_directly(g, chosen);
    choose_tile(g, &engine, chosen);
    rows->rows_ahead =
        (int)round_up(AHEAD_ROWS, rows->block[chosen->layout.height > 1 ? AXIS_Y : AXIS_Z]);
}

static bool outgrows_cache(const device *target, const frame *arranged)
{
    size_t bytes_a_point = 0;
    for (const view *port = arranged->ports; port < arranged->ports + arranged->port_count; port++)
        bytes_a_point += stencl_dtype_size(port->dtype) * (size_t)port->components;
    const size_t reported = target->cache_bytes;
    const size_t cache = reported > 0 && reported < MAX_CACHE_BYTES ? reported : MAX_CACHE_BYTES;
    return (double)frame_points(arranged) * (double)bytes_a_point > 2 * (double)cache;
}

static int64_t points_per_item(const group *g)
{
    int64_t terms = 0;
    for (int index = 0; index < g->count; index++)
        for (int input = 0; input < group_spec(g, index)->input_count; input++)
            terms += group_spec(g, index)->inputs[input].loop.count;
    return divide_up(POINTS_PER_ITEM, 1 + terms / TERMS_PER_POINT);
}

static plan plan_rows(const device *target, const group *g, const variant *chosen,
                      const cached_program *built, const frame *arranged,
                      kernel_arguments *arguments)
{
    (void)built;
    const tile_layout *layout = &chosen->layout;
    const int64_t *size = arguments->size;
    const int64_t cores = max64(target->info.compute_units, 1);
    const int64_t room = min64(min64(MAX_SCRATCH_BYTES, (int64_t)(target->info.memory / 8)),
                               (int64_t)(target->info.largest_buffer & INT64_MAX));
    const int64_t most_items = min64(max64(room / tile_bytes(chosen), 1),
                                     (int64_t)(target->max_group_count[0] & INT32_MAX));
    const int64_t items = min64(min64(cores * ITEMS_PER_CORE, most_items),
                                divide_up(frame_points(arranged), points_per_item(g)));

    /* A deep tile gathers its halo less often, but every item should have a few. */
    const int64_t columns = size[AXIS_BATCH] * divide_up(size[AXIS_Y], layout->height) *
                            divide_up(size[AXIS_X], layout->width);
    const int64_t least_depth = 8 * (int64_t)layout->margin[AXIS_Z] + 1;
    int64_t depth = max64(TILE_DEPTH, 8 * least_depth);
    while (items > 1 && depth / 2 >= least_depth &&
           columns * divide_up(size[AXIS_Z], depth) < items)
        depth /= 2;
    depth = round_up(divide_up(size[AXIS_Z], divide_up(size[AXIS_Z], depth)),
                     chosen->rows.block[AXIS_Z]);
    const int64_t tiles = columns * divide_up(size[AXIS_Z], depth);
    const int64_t tiles_per_task = divide_up(tiles, cores * TASKS_PER_CORE);

    arguments->tile_depth = (int)depth;
    arguments->tiles_per_task = (int)tiles_per_task;
    arguments->task_count = (int)divide_up(tiles, tiles_per_task);
    arguments->streaming = outgrows_cache(target, arranged);
    return (plan){
        .kernel = KERNEL_GENERAL,
        .group_size = 1,
        .group_count = tiles_per_task <= INT32_MAX ? (size_t)items : 0,
        .scratch_bytes = (size_t)(items * tile_bytes(chosen)),
        .partial_count = arguments->task_count,
    };
}

const schedule row_schedule = {false, takes, choose, plan_rows};
