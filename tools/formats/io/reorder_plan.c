#include "reorder_plan.h"

enum {
    RUN_BYTES = 32 << 10,
    SHORTEST_RUN_BYTES = 8 << 10,
    CACHED_BYTES = 1 << 20,
    SMALLEST_CHUNK_BYTES = 4 << 20,
    LARGEST_CHUNK_BYTES = 13 << 20,
    CHUNKS_WANTED = 32,
};

static void cut(const reorder *plan, cutting *parts, int64_t most_bytes)
{
    const int64_t most = most_bytes / plan->element_size;
    parts->inner = 1;
    parts->place = plan->rank - 1;
    while (parts->place > 0 && plan->size[parts->order[parts->place]] <= most / parts->inner)
        parts->inner *= plan->size[parts->order[parts->place--]];
    const int64_t size = plan->size[parts->order[parts->place]];
    parts->step = smaller(most / parts->inner, size);
    parts->steps = (size + parts->step - 1) / parts->step;
    parts->count = plan->elements / parts->inner / size * parts->steps;
}

/* Gives whether the file's order differs from the image's. */
static bool list_axes(reorder *plan, const stored_axes *axes)
{
    int order[MAX_STORED_AXES] = {0};
    int places[MAX_STORED_AXES] = {0};
    axes_in_image_order(axes, order);
    for (int i = 0; i < axes->count; i++) {
        const stored_axis *axis = &axes->axis[order[i]];
        if (axis->size == 1)
            continue;
        plan->size[plan->rank] = axis->size;
        plan->reversed[plan->rank] = axis->reversed;
        plan->channel[plan->rank] = axis->name == 'c';
        plan->blocks.order[plan->rank] = plan->rank;
        places[order[i]] = plan->rank++;
    }
    bool differs = false;
    int place = plan->rank;
    plan->elements = 1;
    for (int from_fastest = 0; from_fastest < axes->count; from_fastest++) {
        const int i = axes->fortran_order ? from_fastest : axes->count - 1 - from_fastest;
        if (axes->axis[i].size == 1)
            continue;
        plan->file_order[--place] = places[i];
        plan->file_stride[places[i]] = plan->elements;
        plan->elements *= axes->axis[i].size;
        differs = differs || places[i] != place || axes->axis[i].reversed;
    }
    return differs;
}

/* In how many places reading goes on at once, or 0 if it would jump too often. */
static int64_t count_streams(const reorder *plan, int64_t jump)
{
    int expected = plan->rank - 1;
    while (expected >= 0 && plan->channel[expected])
        expected--;
    bool past_a_pixel = false;
    int64_t streams = 1;
    for (int place = plan->rank - 1; place >= 0; place--) {
        const int axis = plan->file_order[place];
        if (plan->channel[axis]) {
            streams *= past_a_pixel ? plan->size[axis] : 1;
            continue;
        }
        if ((axis != expected-- || plan->reversed[axis]) && plan->file_stride[axis] < jump)
            return 0;
        past_a_pixel = true;
    }
    return streams;
}

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return smaller(larger(value, low), high);
}

/* Where the file's slowest axis is the image's fastest, chunks in the file's order would have only
 * a sliver of each row. This cuts along the axes between instead, if the runs stay long. */
static bool cut_into_whole_rows(reorder *plan, int64_t most_bytes, int64_t jump)
{
    const int last = plan->rank - 1;
    if (last < 2 || plan->file_order[0] != last)
        return false;
    cutting rows = {0};
    for (int place = 0; place <= last; place++)
        rows.order[place] = plan->file_order[place < last - 1 ? place + 1
                                             : place < last   ? 0
                                                              : last];
    cut(plan, &rows, most_bytes - 1); /* steps of a power of two would share sets of the cache */
    const int64_t run = rows.step * rows.inner / plan->size[last];
    if (rows.place >= last - 1 || run < larger(jump, SHORTEST_RUN_BYTES / plan->element_size))
        return false;
    plan->chunks = rows;
    return true;
}

static void plan_scratch(reorder *plan, int64_t jump)
{
    const int64_t most = clamp(plan->elements * plan->element_size / CHUNKS_WANTED,
                               SMALLEST_CHUNK_BYTES, LARGEST_CHUNK_BYTES);
    const bool whole_rows = cut_into_whole_rows(plan, most, jump);
    if (!whole_rows) {
        memcpy(plan->chunks.order, plan->file_order, sizeof plan->file_order);
        cut(plan, &plan->chunks, most);
    }
    cut(plan, &plan->blocks,
        clamp(plan->chunks.count * RUN_BYTES, (int64_t)CHUNK_BYTES, most / SLOTS));
    plan->needs_scratch = true;
    plan->chunks_held = whole_rows ? 2 : 1; /* otherwise the window is as large as a chunk */
    plan->buffer_bytes = plan->chunks_held * part_bytes(plan, &plan->chunks);
    plan->may_read_ahead = plan->buffer_bytes >= (SLOTS + 1) * part_bytes(plan, &plan->blocks);
    plan->window_bytes =
        whole_rows ? larger(CACHED_BYTES, part_bytes(plan, &plan->blocks)) : plan->buffer_bytes;
}

static void plan_buffers(reorder *plan, int64_t streams, int64_t jump)
{
    const int64_t bytes = plan->elements * plan->element_size;
    const int64_t least = (int64_t)CHUNK_BYTES;
    if (streams) {
        cut(plan, &plan->blocks, clamp(streams * RUN_BYTES, least, SMALLEST_CHUNK_BYTES));
        plan->window_bytes = least;
    } else if (bytes <= SMALLEST_CHUNK_BYTES) {
        cut(plan, &plan->blocks, bytes);
        plan->window_bytes = bytes;
    } else {
        plan_scratch(plan, jump);
    }
    plan->buffer_bytes = larger(plan->buffer_bytes, smaller(SLOTS, plan->blocks.count) *
                                                        part_bytes(plan, &plan->blocks));
}

bool reorder_plan(image_reader *reader)
{
    reorder plan = {.element_size = (int64_t)image_type_size(reader->info.stored_type),
                    .ahead = {-1, SLOTS}};
    for (int slot = 0; slot < SLOTS; slot++)
        plan.held[slot] = (held_block){-1, slot};
    reader->streams = 1;
    if (list_axes(&plan, &reader->axes)) {
        const read_access *access = &reader->access;
        const int64_t jump = access->jump ? access->jump : MAX_ELEMENTS;
        int64_t streams = count_streams(&plan, jump);
        if (streams > larger(access->most_streams, 1))
            streams = 0;
        plan_buffers(&plan, streams, jump);
        reader->streams = (int)larger(streams, 1);
        reader->memory += (uint64_t)(plan.window_bytes + plan.buffer_bytes);
        reader->reorder = allocate_or_fail(sizeof plan);
        if (!reader->reorder)
            return false;
        *reader->reorder = plan;
    }
    reader->memory += (uint64_t)reader->streams * reader->access.stream_memory;
    return true;
}
