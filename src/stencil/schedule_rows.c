/* The schedule for CPUs: tiles of short rows, dealt out to a few work-items. */
#include "base/integers.h"
#include "stencil/ranges.h"
#include "stencil/schedule.h"

enum {
    /* Short enough that one row's loads, arithmetic and stores overlap the next one's. */
    ROW_BYTES = 2048,
    FLAT_ROW_BYTES = 3072, /* in 2D, whose whole ring still fits the first-level cache */
    MAX_LANES = 16,        /* of an OpenCL vector */
    TILE_HEIGHT = 32,
    TILE_DEPTH = 128,
    RING_BYTES = 384 << 10, /* within any recent second-level cache */
    ITEMS_PER_CORE = 4,
    TASKS_PER_CORE = 64,
    POINTS_PER_ITEM = 1 << 15, /* fewer do not repay waking a thread */
    /* Servers report the sum of many caches, most of which a core cannot use. */
    MAX_CACHE_BYTES = 32 << 20,
};

static int real_size(const variant *chosen)
{
    return chosen->float64 ? 8 : chosen->int16 ? 2 : 4;
}

static int ring_rows(const kernel_form *form)
{
    const int block_depth = form->tile.height == 1 ? form->tile.block : 1;
    return form->input_count * (2 * form->radius[AXIS_Z] + block_depth) *
           (form->tile.height + 2 * form->radius[AXIS_Y]);
}

static void choose(const device *target, const spec *pass, variant *chosen)
{
    kernel_form *form = &chosen->form;
    tile_form *tile = &form->tile;
    const bool compiled = target->backend->prelude != NULL;
    chosen->int16 = compiled && !chosen->float64 && fits_int16(pass, form);
    const int line = CACHE_LINE / real_size(chosen);
    const int vector_bytes = target->vector_bytes >= 64 ? 64 : target->vector_bytes >= 32 ? 32 : 16;
    chosen->lanes = (int)min64(vector_bytes / real_size(chosen), MAX_LANES);

    const int row_bytes = form->radius[AXIS_Y] > 0 ? ROW_BYTES : FLAT_ROW_BYTES;
    tile->width = (int)round_up(row_bytes / real_size(chosen) / form->channels, CACHE_LINE);
    tile->lead = (int)round_up((int64_t)form->radius[AXIS_X] * form->channels, line);
    const int64_t step = (int64_t)chosen->lanes * (compiled ? 1 : CHAIN_VECTORS);
    const int length = (int)round_up((int64_t)tile->width * form->channels, step);
    /* An odd number of cache lines spreads the rows over all of the cache's sets. */
    tile->pitch = ((length + 2 * tile->lead) / line | 1) * line;

    /* Rows that are computed together share their loads, if their sums fit in registers. */
    const bool shares_rows = compiled && form->radius[AXIS_Y] <= 1 && pass->reads_corners;
    tile->block = !shares_rows ? 1 : vector_bytes == 64 && form->radius[AXIS_Y] > 0 ? 4 : 2;
    tile->height = form->radius[AXIS_Y] > 0 ? TILE_HEIGHT : 1;
    while (tile->height > 2 * MAX_BLOCK_ROWS &&
           (int64_t)ring_rows(form) * tile->pitch * real_size(chosen) > RING_BYTES)
        tile->height /= 2;

    tile->first_result = ring_rows(form);
    tile->first_spare = tile->first_result + tile->block * form->output_count;
    tile->first_total = tile->first_spare + SPARE_RUNS;
    tile->place = tile->first_total + form->output_count;
    tile->first_register = tile->place + 1;
    tile->row_count = tile->first_register + (compiled ? 0 : pass->node_count);
}

static bool outgrows_cache(const device *target, const frame *arranged, int64_t points)
{
    size_t bytes_a_point = 0;
    for (int array = 0; array < arranged->array_count; array++)
        bytes_a_point += stencl_dtype_size(arranged->dtypes[array]);
    const size_t reported = target->cache_bytes;
    const size_t cache = reported > 0 && reported < MAX_CACHE_BYTES ? reported : MAX_CACHE_BYTES;
    return (double)points * (double)bytes_a_point > 2 * (double)cache;
}

static plan plan_rows(const device *target, const variant *chosen, const cached_program *built,
                      const frame *arranged, kernel_arguments *arguments)
{
    (void)built;
    const tile_form *tile = &chosen->form.tile;
    const int64_t *size = arguments->size;
    const int64_t cores = max64(target->info.compute_units, 1);
    const int64_t points =
        size[AXIS_BATCH] * size[AXIS_Z] * size[AXIS_Y] * size[AXIS_X] * size[AXIS_CHANNEL];
    const int64_t items =
        min64(min64(cores * ITEMS_PER_CORE, divide_up(points, POINTS_PER_ITEM)),
              (int64_t)min64(INT32_MAX, (int64_t)(target->max_group_count[0] & INT64_MAX)));

    /* A deep tile gathers its halo less often, but every item should have a few. */
    const int64_t columns = size[AXIS_BATCH] * divide_up(size[AXIS_Y], tile->height) *
                            divide_up(size[AXIS_X], tile->width);
    const int64_t least_depth = 8 * (int64_t)chosen->form.radius[AXIS_Z] + 1;
    int64_t depth = max64(TILE_DEPTH, least_depth);
    while (items > 1 && depth / 2 >= least_depth &&
           columns * divide_up(size[AXIS_Z], depth) < items)
        depth /= 2;
    const int64_t layers = divide_up(size[AXIS_Z], depth);
    const int64_t tiles = columns * layers;

    arguments->tile_depth = divide_up(size[AXIS_Z], layers);
    arguments->tiles_per_task = divide_up(tiles, cores * TASKS_PER_CORE);
    arguments->task_count = (int)divide_up(tiles, arguments->tiles_per_task);
    arguments->streaming = outgrows_cache(target, arranged, points);
    return (plan){
        .kernel = KERNEL_GENERAL,
        .group_size = 1,
        .group_count = (size_t)items,
        .scratch_bytes = (size_t)(items * tile->row_count * tile->pitch * real_size(chosen)),
        .partial_count = arguments->task_count,
    };
}

const schedule row_schedule = {choose, plan_rows};
