/* The schedule for chains of small stages on GPUs. See gpu/march.cl. */
#include "base/integers.h"
#include "stencil/cost.h"
#include "stencil/schedule.h"

enum {
    /* These are the best shapes on an H100. */
    FLAT_ITEMS = 64,
    DEEP_ITEMS_X = 16,
    DEEP_ITEMS_Y = 8,
    DEEP_ROWS = 3,
    TURNS_AT_ONCE = 3,

    MAX_DEEP_RADIUS = 2,
    /* Of registers, that a thread's windows keep from turn to turn. Flat tiles gain from more
     * threads, and deep ones from more stages. */
    MAX_FLAT_WORDS = 76,
    MAX_DEEP_WORDS = 128,
    MAX_TURN_NODES = 1200,
    MAX_UNROLLED_NODES = 2000, /* of a flat tile, which has few registers to spare */
    MAX_EXCHANGE_BYTES = 40 << 10,
    SHORTEST_AXIS = 2,      /* in the radii of a whole group */
    LONGEST_AXIS = 1 << 29, /* positions are ints */

    WARMINGS_A_TILE = 16, /* its greatest depth, in the turns that it takes to start */
    SHALLOWEST_TILE = 4,
};

/* A shape, and what it takes. */
typedef struct costed_shape {
    march_shape shape;
    int held_words;
    int turn_nodes;
} costed_shape;

/* `axes` has the operator's axis that each of the frame's is, or NONE. */
static offsets in_frame(const int *axes, offsets own)
{
    offsets moved;
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        moved.on[axis] = axes[axis] == NONE ? 0 : own.on[axes[axis]];
    return moved;
}

/* How far ahead of its stage an input has to come in. A halo comes a turn after its plane. */
static int lead_of(const spec *s, offsets radius)
{
    const bool has_halo = radius.on[AXIS_Y] > 0 || radius.on[AXIS_X] > 0;
    return radius.on[AXIS_Z] + (has_halo && (s->reads_corners || radius.on[AXIS_Z] == 0));
}

static void find_leads(const group *g, const int *axes, int *leads)
{
    for (int index = g->count - 1; index >= 0; index--) {
        const spec *s = group_spec(g, index);
        for (const spec_input *input = s->inputs; input < s->inputs + s->input_count; input++) {
            const int maker = field_stage(input->source) - g->first;
            if (maker >= 0)
                leads[maker] = (int)max64(leads[maker],
                                          leads[index] + lead_of(s, in_frame(axes, input->extent)));
        }
    }
}

static void add_window(costed_shape *made, const group *g, const int *axes, int index,
                       const spec_input *input, window_form *window)
{
    march_shape *shape = &made->shape;
    const spec *s = group_spec(g, index);
    const offsets radius = in_frame(axes, input->extent);
    const int lead = shape->form.leads[index];
    const int maker = field_stage(input->source) - g->first;
    memcpy(window->radius, radius.on, sizeof radius.on);
    window->front = maker >= 0 ? shape->form.leads[maker] : lead + lead_of(s, radius);
    window->centre = radius.on[AXIS_Z];
    window->depth = window->front - lead + window->centre + 1;
    window->has_halo = !is_centre(offsets_sum(g->margins[index], input->extent));
    const bool exchanges = radius.on[AXIS_Y] > 0 || radius.on[AXIS_X] > 0;
    window->haloed = !exchanges ? NONE : window->centre * (s->reads_corners ? 2 : 1);
    window->first_cell = shape->cell_count;

    const int points = shape->block.on[AXIS_Y] * shape->block.on[AXIS_X];
    const int halo = (shape->block.on[AXIS_Y] + 2 * radius.on[AXIS_Y]) *
                         (shape->block.on[AXIS_X] + 2 * radius.on[AXIS_X]) -
                     points;
    made->held_words += (window->depth - (maker >= 0)) * points +
                        (s->reads_corners ? 2 * window->centre * halo : 0);
    shape->cell_count += exchanges ? points : 0;
    shape->deepest_window = (int)max64(shape->deepest_window, window->depth);
    shape->farthest_front = (int)max64(shape->farthest_front, window->front);
    shape->farthest_back = (int)max64(shape->farthest_back, window->centre - lead);
    const int back = in_frame(axes, g->margins[index]).on[AXIS_Z] + window->centre;
    shape->warming_turns = (int)max64(shape->warming_turns, window->front + back);
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        shape->radius[axis] = (int)max64(shape->radius[axis], radius.on[axis]);
    made->turn_nodes +=
        points * 2 * input->loop.count * __builtin_popcount((unsigned)input->loop.sums);
}

/* A branch keeps a thread's points from overlapping, so other threads have to fill the waits. */
static bool has_branches(const group *g)
{
    for (int index = 0; index < g->count; index++) {
        const spec *s = group_spec(g, index);
        for (const node *n = s->nodes; n < s->nodes + s->node_count; n++)
            if (n->op == OP_DIVIDE || !operation_is_exact(n->op))
                return true;
    }
    return false;
}

static costed_shape shape_for(const device *target, const group *g, const int *axes)
{
    const offsets extent = in_frame(axes, g->extent);
    const bool is_deep = extent.on[AXIS_Y] > 0;
    const bool branches = has_branches(g);
    const int width = PACKET_BYTES / (g->float64 || (branches && !is_deep) ? 8 : 4);
    const int items = group_within(target, is_deep ? DEEP_ITEMS_X * DEEP_ITEMS_Y : FLAT_ITEMS);
    const int items_y = is_deep ? (int)min64(DEEP_ITEMS_Y / (g->float64 ? 2 : 1), items) : 1;
    const int rows = (int)min64(DEEP_ROWS, vendors[target->vendor].march_rows);
    costed_shape made = {.shape = {.block = {{1, is_deep ? rows : 1, width}},
                                   .items = {{1, items_y, items / items_y}},
                                   .rim_y = extent.on[AXIS_Y],
                                   .rim_x = (int)round_up(extent.on[AXIS_X], width)}};
    find_leads(g, axes, made.shape.form.leads);
    window_form *window = made.shape.form.windows;
    for (int index = 0; index < g->count; index++) {
        const spec *s = group_spec(g, index);
        for (int input = 0; input < s->input_count; input++)
            add_window(&made, g, axes, index, &s->inputs[input], window++);
        made.turn_nodes += s->node_count * made.shape.block.on[AXIS_Y] * width;
    }
    made.held_words *= g->float64 ? 2 : 1;
    made.shape.turns_at_once =
        is_deep || TURNS_AT_ONCE * made.turn_nodes <= MAX_UNROLLED_NODES ? TURNS_AT_ONCE : 1;
    made.shape.loads_ahead = is_deep || branches ? 1 : made.shape.turns_at_once;
    return made;
}

static int tile_extent(const march_shape *shape, int axis)
{
    return shape->items.on[axis] * shape->block.on[axis] -
           2 * (axis == AXIS_X ? shape->rim_x : shape->rim_y);
}

/* As frame_arrange() will have them. */
static void foresee_axes(const group *g, const grouping *planned, int *axes)
{
    int count = 0;
    int reaching[STENCIL_AXES];
    for (int rank = 0; rank < STENCL_MAX_DIMS; rank++) {
        const int own = planned->order.filtered_as[planned->order.axes[rank]];
        if (own != NONE && g->extent.on[own] > 0)
            reaching[count++] = own;
    }
    const bool has_rows =
        count == STENCIL_AXES || (count > 0 && reaching[count - 1] == planned->order.along_rows);
    axes[AXIS_X] = has_rows ? reaching[--count] : NONE;
    axes[AXIS_Y] = count > 1 ? reaching[1] : NONE;
    axes[AXIS_Z] = count > 0 ? reaching[0] : NONE;
}

/* With no loops but short rows, and with borders of their own. */
static bool has_only_plain_stages(const group *g)
{
    for (int index = 0; index < g->count; index++)
        for (int input = 0; input < group_spec(g, index)->input_count; input++)
            if (group_stage(g, index)->overhangs ||
                group_spec(g, index)->inputs[input].loop.kind == LOOP_TAPS ||
                group_spec(g, index)->inputs[input].loop.count > SLIDE_STEPS + 1)
                return false;
    return true;
}

/* A tile either goes on around an end of the array, or lines its blocks up with it. */
static bool wraps_in_part(const group *g, int own)
{
    if (own == NONE || group_border(g, own) != STENCL_BORDER_WRAP)
        return false;
    for (int index = 0; index < g->count; index++)
        if (group_spec(g, index)->extent.on[own] > 0 &&
            group_stage(g, index)->borders[own] != STENCL_BORDER_WRAP)
            return true;
    return false;
}

static bool takes(const device *target, const group *g, const grouping *planned)
{
    /* A lone filter keeps to the programs that all sigmas share. */
    if (g->count == 1 || !g->st->is_lowered || !has_only_plain_stages(g))
        return false;
    int axes[STENCIL_AXES];
    foresee_axes(g, planned, axes);
    for (int own = 0; own < g->st->axis_count; own++)
        if (planned->lengths[own] > LONGEST_AXIS ||
            (g->extent.on[own] > 0 && planned->lengths[own] <= SHORTEST_AXIS * g->extent.on[own]))
            return false;
    const costed_shape made = shape_for(target, g, axes);
    const march_shape *shape = &made.shape;
    const int items = shape->items.on[AXIS_Y] * shape->items.on[AXIS_X];
    const int64_t exchange_bytes = 2 * (int64_t)shape->cell_count * items * (g->float64 ? 8 : 4);
    const int points = shape->block.on[AXIS_Y] * shape->block.on[AXIS_X] * items;
    if (axes[AXIS_X] == NONE || wraps_in_part(g, axes[AXIS_X]) || wraps_in_part(g, axes[AXIS_Y]) ||
        (axes[AXIS_Y] != NONE && (g->has_loops || shape->radius[AXIS_Y] > MAX_DEEP_RADIUS)))
        return false;
    return shape->radius[AXIS_X] <= shape->block.on[AXIS_X] &&
           made.held_words <= (axes[AXIS_Y] == NONE ? MAX_FLAT_WORDS : MAX_DEEP_WORDS) &&
           made.held_words <= vendors[target->vendor].march_words &&
           made.turn_nodes <= MAX_TURN_NODES &&
           exchange_bytes <= min64(MAX_EXCHANGE_BYTES, (int64_t)target->local_bytes * 7 / 8) &&
           tile_extent(shape, AXIS_Y) > 0 &&
           2 * tile_extent(shape, AXIS_Y) * tile_extent(shape, AXIS_X) > points;
}

static bool is_packed(const variant *chosen, const frame *arranged)
{
    const kernel_form *form = &chosen->form;
    const frame_axis *x = &arranged->axes[AXIS_X];
    const int packet = chosen->march.block.on[AXIS_X];
    bool is = form->channels == 1 && (x->before | x->size | x->length) % packet == 0;
    for (int port = 0; port < form->port_count - form->reduction_count; port++)
        is &= form->ports[port].step == 1;
    return is && suits_packets(chosen, arranged, packet);
}

static void choose(const device *target, const group *g, const frame *arranged, variant *chosen)
{
    chosen->root = ROOT_MARCH;
    chosen->march = shape_for(target, g, chosen->operator_axis).shape;
    chosen->group_items = chosen->march.items.on[AXIS_Y] * chosen->march.items.on[AXIS_X];
    chosen->resident_items = chosen->march.rim_y == 0 && !g->float64 ? RESIDENT_ITEMS : 0;
    /* Baked, since a choice between two ways to load makes each turn wait for its loads. */
    chosen->march.is_packed = is_packed(chosen, arranged);
}

/* A tile can line its blocks up with one end of the array, so it may not need both. */
static int stored_extent(const group *g, const variant *chosen, const frame *arranged, int axis)
{
    const int64_t length = arranged->axes[axis].length;
    const int64_t between = length - 2 * (int64_t)variant_offsets(chosen, g->extent).on[axis];
    const int most = tile_extent(&chosen->march, axis);
    return length % chosen->march.block.on[axis] == 0 ? most : (int)max64(min64(between, most), 1);
}

/* Deep tiles warm up less often. Their number fills the device a whole number of times, and all
 * their turns are unrolled. */
static int tile_depth(const device *target, const variant *chosen, int64_t depth, int64_t columns)
{
    const march_shape *shape = &chosen->march;
    const int64_t at_once =
        max64(target->info.compute_units, 1) * divide_up(RESIDENT_ITEMS, chosen->group_items);
    const int64_t fewest = divide_up(depth, WARMINGS_A_TILE * (shape->warming_turns + 1LL));
    const int64_t tiles = round_up(fewest * columns, at_once) / columns;
    const int64_t turns = max64(divide_up(depth, tiles), SHALLOWEST_TILE) + shape->warming_turns;
    return (int)round_up(turns, shape->turns_at_once) - shape->warming_turns;
}

static plan plan_march(const device *target, const group *g, const variant *chosen,
                       const cached_program *built, const frame *arranged,
                       kernel_arguments *arguments)
{
    (void)built;
    const int64_t depth = arguments->size[AXIS_Z];
    block_shape tile = {{MAX_THREADS, stored_extent(g, chosen, arranged, AXIS_Y),
                         stored_extent(g, chosen, arranged, AXIS_X)}};
    const int64_t columns = number_blocks(tile, MAX_THREADS, arguments);
    tile.on[AXIS_Z] = tile_depth(target, chosen, depth, max64(columns, 1));
    const int64_t groups = number_blocks(tile, MAX_THREADS, arguments);
    arguments->tile_depth = tile.on[AXIS_Z];
    arguments->tile_height = tile.on[AXIS_Y];
    arguments->tile_width = tile.on[AXIS_X];
    return (plan){.kernel = KERNEL_GENERAL,
                  .group_size = (size_t)chosen->group_items,
                  .group_count = (size_t)groups <= target->max_group_count[0] ? (size_t)groups : 0,
                  .partial_count = (int)groups};
}

const schedule march_schedule = {false, takes, choose, plan_march};
