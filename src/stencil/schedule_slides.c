/* The schedule for loops on GPUs. See gpu/slides.cl and gpu/tile.cl. */
#include "base/integers.h"
#include "stencil/schedule.h"

enum {
    LONGEST_SLIDE = 16,
    MANY_SUMS = 4,
    CROWDED_WINDOW = 12, /* the largest for so many, which leave few registers */
    LONGEST_SEGMENT = 20,
    SLIDE_REGISTERS = 64, /* for a thread's sums, beside its windows */
    MAX_LOCAL_BYTES = 48 << 10,
    FOLDABLE_LENGTH = 1 << 29,

    COLUMN_GROUP = 128,
    COLUMN_STRIP = 256,

    FUSED_GROUP = 128,
    LEAST_USEFUL_EIGHTHS = 5, /* of a fused tile's columns */

    MAX_MAP_NODES = 32,
    MAX_MAP_INPUTS = 3,
    UNROLLED_NODES = 640, /* of the point functions that a tile's thread computes at once */
    LINE_GROUP = 128,
    LINE_ROWS = 16,
    PANEL_PAIRS = 64,
    LONGEST_PANEL_BATCH = 20,

    BOX_GROUP = 128,
    BOX_ROWS = 32,
    MAX_MORE_COLUMNS = 128, /* that a panel has, beside its tile's */
    FEWEST_MORE_ROWS = 8,
};

static int power_of_two_within(int64_t most)
{
    int power = 1;
    while (2 * (int64_t)power <= most)
        power *= 2;
    return power;
}

int group_within(const device *target, int wanted)
{
    const size_t most = target->max_group_size < target->max_group_shape[0]
                            ? target->max_group_size
                            : target->max_group_shape[0];
    wanted = target->baked_group_limit > 0 ? (int)min64(wanted, target->baked_group_limit) : wanted;
    return power_of_two_within(most < (size_t)wanted ? (int64_t)most : wanted);
}

static int count_sums(const spec *s)
{
    int sums = 0;
    for (const spec_input *input = s->inputs; input < s->inputs + s->input_count; input++)
        sums += __builtin_popcount((unsigned)input->loop.sums);
    return sums;
}

/* Rows fall into a few classes by their radius, and each class shares its programs. This gives the
 * radius of a stage's windows, or 0 if they have to slide. */
static int window_for(const spec *s)
{
    const int radius = s->extent.on[0] + s->extent.on[1] + s->extent.on[2];
    const int largest = count_sums(s) >= MANY_SUMS ? CROWDED_WINDOW : LARGEST_WINDOW;
    return radius <= SLIDE_STEPS       ? SLIDE_STEPS
           : radius <= 2 * SLIDE_STEPS ? 2 * SLIDE_STEPS
           : radius <= largest         ? largest
                                       : 0;
}

/* 1 if the first of several stages has no loops, and so maps the inputs of the next. */
static int down_stage(const group *g)
{
    return g->count > 1 && !group_spec(g, 0)->has_loops;
}

/* The sums of a stage, and the inputs that it reads as they are. */
static int count_parts(const spec *s)
{
    int parts = count_sums(s);
    for (const spec_input *input = s->inputs; input < s->inputs + s->input_count; input++)
        parts += input->is_read;
    return parts;
}

/* As many points as keep the busiest stage's sums in registers. */
static int slide_for(const device *target, const group *g, bool float64)
{
    int most = 1;
    for (int index = down_stage(g); index < g->count; index++) {
        const spec *s = group_spec(g, index);
        int sums = 0;
        bool has_centres = false;
        bool is_long = false;
        for (const spec_input *input = s->inputs; input < s->inputs + s->input_count; input++) {
            sums +=
                input->loop.kind == NO_LOOP ? 1 : __builtin_popcount((unsigned)input->loop.sums);
            has_centres |= input->loop.sums >> SUM_CURVE & 1;
            is_long |= loop_is_long(&input->loop);
        }
        /* A loop without a window unrolls a whole slide of steps, which is slow to compile. */
        const bool slides = window_for(s) == 0 && sums > 1;
        most = (int)max64(most, (sums * (is_long ? 3 : 1) + has_centres) * (slides ? 2 : 1));
    }
    const int64_t room = min64(SLIDE_REGISTERS, vendors[target->vendor].slide_words);
    const int fitting = power_of_two_within(room / most / (float64 ? 2 : 1));
    return (int)max64(SLIDE_STEPS, min64(fitting, LONGEST_SLIDE / (float64 ? 2 : 1)));
}

static int tile_columns(const slide_shape *shape)
{
    return shape->group_items / shape->tile_rows * shape->slide;
}

/* What a shape is chosen from. */
typedef struct tile_needs {
    const group *group;
    bool float64;
    int extent_y, extent_x; /* of the last stage, in the frame */
    int most_rows;
} tile_needs;

/* Fills in the local memory for a shape's group, rows and slide. */
static void lay_out(const tile_needs *needs, slide_shape *shape)
{
    const spec *last = group_spec(needs->group, needs->group->count - 1);
    const int columns = tile_columns(shape);
    int rows = shape->tile_rows;
    shape->panel_pairs = (int)min64(PANEL_PAIRS, max64(columns / 2, shape->slide));
    if (needs->group->count > 1) {
        rows *= last->input_count;
        shape->tile_pitch = columns + 1;
    } else if (last->inputs[0].loop.kind == LOOP_TAPS) {
        /* Taps come row by row, so a panel that cuts a row is loaded again for every one. */
        const int more_columns = (int)min64(round_up(2 * (int64_t)needs->extent_x, SLIDE_STEPS),
                                            min64(MAX_MORE_COLUMNS, 2 * (int64_t)columns));
        const int most_rows =
            more_columns > columns ? FEWEST_MORE_ROWS : (int)max64(rows, FEWEST_MORE_ROWS);
        const int more_rows = (int)min64(2 * (int64_t)needs->extent_y, most_rows);
        shape->panel_rows = more_rows + 1;
        shape->panel_columns = more_columns + 1;
        rows += more_rows;
        shape->tile_pitch = columns + more_columns + 1;
    } else if (window_for(last) > 0) {
        shape->tile_pitch = columns + 2 * window_for(last) + 1;
    } else {
        shape->tile_pitch = 2 * (columns + shape->panel_pairs) + 1;
    }
    shape->panel_batch = 1;
    if (needs->group->count == 1) {
        shape->panel_batch =
            (int)divide_up(rows, divide_up(rows, LONGEST_PANEL_BATCH / (needs->float64 ? 2 : 1)));
        rows = (int)round_up(rows, shape->panel_batch);
    }
    /* The window of a short segment overhangs its row. */
    shape->tile_numbers = (int)max64((int64_t)rows * shape->tile_pitch + LONGEST_SEGMENT,
                                     (int64_t)count_parts(last) * shape->tile_rows * (columns + 1));
    shape->points_at_once = power_of_two_within(
        min64(min64(shape->slide, shape->tile_rows), UNROLLED_NODES / last->node_count));
}

/* The best shape on an H100, cut down until it fits the device. */
static slide_shape tile_shape(const device *target, const tile_needs *needs)
{
    const bool fuses = needs->group->count > 1;
    slide_shape shape = {.slide = slide_for(target, needs->group, needs->float64)};
    const int widening =
        window_for(group_spec(needs->group, needs->group->count - 1)) > CROWDED_WINDOW ? 2 : 1;
    shape.group_items = group_within(target, fuses                 ? FUSED_GROUP * widening
                                             : needs->extent_y > 0 ? BOX_GROUP
                                                                   : LINE_GROUP);
    const int rows = fuses ? shape.slide : needs->extent_y > 0 ? BOX_ROWS : LINE_ROWS;
    /* A fused tile is at least a slide high. */
    const int fewest_rows = fuses ? SLIDE_STEPS : 1;
    shape.tile_rows =
        (int)max64(min64(min64(rows, needs->most_rows), shape.group_items), fewest_rows);
    const int64_t room =
        min64((int64_t)target->local_bytes, MAX_LOCAL_BYTES) / (needs->float64 ? 8 : 4);
    for (;;) {
        shape.slide = (int)min64(shape.slide, max64(shape.tile_rows, SLIDE_STEPS));
        lay_out(needs, &shape);
        if (shape.tile_numbers <= room || shape.group_items <= fewest_rows)
            return shape;
        shape.group_items /= 2;
        if (shape.tile_rows > fewest_rows && (fuses || tile_columns(&shape) < 2 * shape.tile_rows))
            shape.tile_rows /= 2;
    }
}

/* The points of the region in a row of a fused tile, whose other columns are its halo. */
static int fused_width(const slide_shape *shape, const spec *last)
{
    return (tile_columns(shape) - 2 * window_for(last)) / shape->slide * shape->slide;
}

/* Whether a stage reads each output of the one before once, and nothing else. */
static bool takes_over(const group *g, int index)
{
    const spec *s = group_spec(g, index);
    uint32_t read = 0;
    for (const spec_input *input = s->inputs; input < s->inputs + s->input_count; input++)
        if (field_stage(input->source) == g->first + index - 1)
            read |= 1U << field_index(input->source);
    return s->input_count == group_spec(g, index - 1)->output_count &&
           read == (1U << s->input_count) - 1;
}

/* Whether the first stage is cheap to compute many times over, and needs no border of its own. */
static bool can_map(const group *g)
{
    const spec *s = group_spec(g, 0);
    bool can = is_centre(s->extent) && !s->uses_place && s->node_count <= MAX_MAP_NODES &&
               s->input_count <= MAX_MAP_INPUTS;
    for (int index = 1; index < g->count; index++)
        for (int own = 0; own < STENCIL_AXES; own++)
            can &= group_spec(g, index)->extent.on[own] == 0 || border_carries_over(g, index, own);
    return can;
}

static bool slides_down(const spec *s, int across)
{
    const offsets e = s->extent;
    return s->has_loops && e.on[across] == 0 && (e.on[0] > 0) + (e.on[1] > 0) + (e.on[2] > 0) == 1;
}

/* A stage that slides down may have one before it that maps, and one after it that slides across.
 */
static bool takes(const device *target, const group *g, const grouping *planned)
{
    if (g->count == 1)
        return g->has_loops;
    const int across = planned->order.along_rows;
    const int down = down_stage(g);
    if (g->count > down + 2 || across == NONE || !slides_down(group_spec(g, down), across) ||
        (down > 0 && !can_map(g)))
        return false;
    if (g->count == down + 1)
        return true;
    const spec *last = group_spec(g, down + 1);
    const offsets second = last->extent;
    if (!last->has_loops || !takes_over(g, down + 1) || second.on[across] == 0 ||
        window_for(last) == 0 || !is_centre(along(second, across, -second.on[across])) ||
        group_stage(g, down + 1)->borders[across] == STENCL_BORDER_EXTRAPOLATE ||
        group_within(target, SLIDE_STEPS) < SLIDE_STEPS)
        return false;
    /* Several wide planes leave too few threads at work. */
    if (window_for(last) > CROWDED_WINDOW && last->input_count > 1)
        return false;
    const tile_needs needs = {g, g->float64, 0, second.on[across], INT32_MAX};
    const slide_shape shape = tile_shape(target, &needs);
    return 8 * fused_width(&shape, last) >= LEAST_USEFUL_EIGHTHS * tile_columns(&shape);
}

/* A row of taps is cut into a few nearly equal segments, each within a panel. */
static int longest_segment(int radius, const slide_shape *shape)
{
    const int64_t taps = 2 * (int64_t)radius + 1;
    const int64_t most =
        shape->panel_columns > 0 ? min64(shape->panel_columns, LONGEST_SEGMENT) : LONGEST_SEGMENT;
    return (int)divide_up(taps, divide_up(taps, most));
}

static void choose_windows(const group *g, variant *chosen)
{
    for (int index = 0; index < g->count; index++) {
        const offsets extent = variant_offsets(chosen, group_spec(g, index)->extent);
        const stage_form *own = &chosen->form.stages[index];
        for (int input = own->first_input; input < own->end_input; input++) {
            input_form *read = &chosen->form.inputs[input];
            const int radius = extent.on[read->loop_axis];
            read->window = read->loop == LOOP_ROWS   ? window_for(group_spec(g, index))
                           : read->loop == LOOP_TAPS ? longest_segment(radius, &chosen->slides)
                                                     : 0;
            chosen->slides.widest_window = (int)max64(chosen->slides.widest_window, read->window);
        }
    }
}

static bool needs_sampling(const variant *chosen, const frame *arranged)
{
    bool needs = arranged->axes[AXIS_Y].length > FOLDABLE_LENGTH;
    for (int port = 0; port < arranged->port_count; port++)
        needs |= abs64(arranged->axes[AXIS_Y].strides[port]) > INT32_MAX;
    return needs || variant_extrapolates(chosen);
}

static void choose(const device *target, const group *g, const frame *arranged, variant *chosen)
{
    const offsets extent = variant_offsets(chosen, group_spec(g, g->count - 1)->extent);
    const int64_t height = arranged->axes[AXIS_Y].size;
    const bool is_thin = height <= LONGEST_SLIDE && frame_points(arranged) >= LARGE_JOB_POINTS;
    const int most_rows = is_thin ? power_of_two_within(2 * height - 1) : INT32_MAX;
    slide_shape *shape = &chosen->slides;
    const input_form *first = &chosen->form.inputs[0];
    while (first->loop == NO_LOOP)
        first++;
    if (g->count == down_stage(g) + 1 && first->loop_axis == AXIS_Y) {
        chosen->root = ROOT_COLUMNS;
        shape->group_items = group_within(target, COLUMN_GROUP);
        shape->slide =
            (int)min64(slide_for(target, g, chosen->float64), max64(most_rows, SLIDE_STEPS));
    } else {
        chosen->root = ROOT_TILES;
        *shape = tile_shape(target, &(tile_needs){g, chosen->float64, extent.on[AXIS_Y],
                                                  extent.on[AXIS_X], most_rows});
    }
    shape->down_stage = down_stage(g);
    chosen->group_items = shape->group_items;
    const bool is_crowded =
        chosen->root == ROOT_TILES && count_sums(group_spec(g, g->count - 1)) >= MANY_SUMS;
    chosen->resident_items = is_crowded && !chosen->float64 ? RESIDENT_ITEMS : 0;
    shape->samples_edges = needs_sampling(chosen, arranged);
    choose_windows(g, chosen);
}

static plan plan_slides(const device *target, const group *g, const variant *chosen,
                        const cached_program *built, const frame *arranged,
                        kernel_arguments *arguments)
{
    (void)built, (void)arranged;
    const slide_shape *shape = &chosen->slides;
    int64_t groups;
    if (chosen->root == ROOT_COLUMNS) {
        groups =
            divide_up(number_blocks((block_shape){{1, shape->slide, 1}}, COLUMN_STRIP, arguments),
                      shape->group_items);
    } else {
        const spec *last = group_spec(g, g->count - 1);
        arguments->tile_halo = window_for(last);
        arguments->tile_width = g->count > 1 ? fused_width(shape, last) : tile_columns(shape);
        groups = number_blocks((block_shape){{1, shape->tile_rows, arguments->tile_width}},
                               MAX_THREADS, arguments);
    }
    return (plan){.kernel = KERNEL_GENERAL,
                  .group_size = (size_t)shape->group_items,
                  .group_count = (size_t)groups <= target->max_group_count[0] ? (size_t)groups : 0};
}

const schedule slide_schedule = {true, takes, choose, plan_slides};
