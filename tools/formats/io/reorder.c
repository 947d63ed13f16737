/* The image is read in blocks. Where a block is a few long runs of the file, such as one for each
 * channel, it is gathered from there. Otherwise each block would cost a pass over the file, so the
 * file is read once, in chunks, and each chunk goes to a scratch file in the image's order. A
 * block is then one run from each chunk. */
#include "reorder.h"

#include "background_write.h"
#include "reader.h"
#include "staged.h"
#include "strided_copy.h"

#include <stdlib.h>

enum {
    SLOTS = 3, /* a gradient in a bare array is read in three places at once */
    RUN_BYTES = 32 << 10,
    SHORTEST_RUN_BYTES = 8 << 10,
    CACHED_BYTES = 1 << 20,
    SCRATCH_START = 128,
    SMALLEST_CHUNK_BYTES = 4 << 20,
    LARGEST_CHUNK_BYTES = 13 << 20,
    CHUNKS_WANTED = 32,
};

/* Part of the array, by the image's axes. */
typedef struct box {
    int64_t start[MAX_STORED_AXES], size[MAX_STORED_AXES];
} box;

/* The array cut into boxes, each of them one range in some order of the axes. */
typedef struct cutting {
    int order[MAX_STORED_AXES]; /* slowest first */
    int place;                  /* in `order`, of the axis that is cut into steps */
    int64_t step, steps;
    int64_t inner; /* the elements in one index of that axis */
    int64_t count;
} cutting;

struct reorder {
    /* By the image's axes, less those of size 1. */
    int rank;
    int file_order[MAX_STORED_AXES]; /* slowest first */
    int64_t size[MAX_STORED_AXES], file_stride[MAX_STORED_AXES];
    bool reversed[MAX_STORED_AXES], channel[MAX_STORED_AXES];
    int64_t elements, element_size;

    cutting blocks, chunks;
    bool needs_scratch;
    int chunks_held;     /* with 2, one is written while the next is gathered */
    system_file scratch; /* open once it is whole */
    int64_t window_bytes, buffer_bytes;
    char *window, *buffer; /* the second holds chunks, and later the blocks */
    int64_t held[SLOTS];
    int next_slot;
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

static int64_t part_bytes(const reorder *plan, const cutting *parts)
{
    return parts->step * parts->inner * plan->element_size;
}

/* The element at which a part starts, in the order of its cutting. */
static int64_t part_start(const reorder *plan, const cutting *parts, int64_t index)
{
    const int64_t size = plan->size[parts->order[parts->place]];
    return (index / parts->steps * size + index % parts->steps * parts->step) * parts->inner;
}

static box part_box(const reorder *plan, const cutting *parts, int64_t index)
{
    box part = {{0}, {0}};
    for (int place = plan->rank - 1; place >= 0; place--) {
        const int axis = parts->order[place];
        if (place > parts->place) {
            part.size[axis] = plan->size[axis];
            continue;
        }
        const int64_t step = place == parts->place ? parts->step : 1;
        const int64_t steps = place == parts->place ? parts->steps : plan->size[axis];
        part.start[axis] = index % steps * step;
        part.size[axis] = smaller(step, plan->size[axis] - part.start[axis]);
        index /= steps;
    }
    return part;
}

/* Where the part starts along the axis as it is stored, and so also the other way round. */
static int64_t stored_start(const reorder *plan, const box *part, int axis)
{
    return plan->reversed[axis] ? plan->size[axis] - part->start[axis] - part->size[axis]
                                : part->start[axis];
}

static box chunk_box(const reorder *plan, int64_t index)
{
    box part = part_box(plan, &plan->chunks, index);
    for (int axis = 0; axis < plan->rank; axis++)
        part.start[axis] = stored_start(plan, &part, axis);
    return part;
}

static int64_t box_bytes(const reorder *plan, const box *part)
{
    int64_t bytes = plan->element_size;
    for (int axis = 0; axis < plan->rank; axis++)
        bytes *= part->size[axis];
    return bytes;
}

/* The steps of `part` within `whole`, which lies in the image's order. Gives its offset there. */
static int64_t locate(const reorder *plan, const box *part, const box *whole, int64_t *steps)
{
    int64_t offset = 0;
    int64_t step = plan->element_size;
    for (int axis = plan->rank - 1; axis >= 0; step *= whole->size[axis--]) {
        steps[axis] = step;
        offset += (part->start[axis] - whole->start[axis]) * step;
    }
    return offset;
}

static void place_part(const reorder *plan, const box *part, const char *from,
                       const int64_t *from_steps, const box *whole, char *to)
{
    int64_t to_steps[MAX_STORED_AXES];
    copy_axis axes[MAX_STORED_AXES];
    to += locate(plan, part, whole, to_steps);
    for (int axis = 0; axis < plan->rank; axis++)
        axes[axis] = (copy_axis){part->size[axis], to_steps[axis], from_steps[axis]};
    strided_copy(to, from, axes, plan->rank, (size_t)plan->element_size);
}

/* Fills the window with the part in the file's order, a run at a time. */
static bool read_runs(image_reader *reader, const box *part)
{
    const reorder *plan = reader->reorder;
    const int64_t elements = box_bytes(plan, part) / plan->element_size;
    int64_t run = 1;
    for (int place = plan->rank - 1; place >= 0; place--)
        if (plan->file_stride[plan->file_order[place]] == run)
            run *= part->size[plan->file_order[place]];
    for (int64_t done = 0; done < elements; done += run) {
        int64_t first = 0;
        int64_t index = done;
        for (int place = plan->rank - 1; place >= 0; place--) {
            const int axis = plan->file_order[place];
            first += (stored_start(plan, part, axis) + index % part->size[axis]) *
                     plan->file_stride[axis];
            index /= part->size[axis];
        }
        if (!reader->decode(reader, first, run, plan->window + done * plan->element_size))
            return false;
    }
    return true;
}

static void place_window(const reorder *plan, const box *part, const box *whole, char *to)
{
    int64_t steps[MAX_STORED_AXES] = {0};
    int64_t step = plan->element_size;
    const char *corner = plan->window;
    for (int place = plan->rank - 1; place >= 0; place--) {
        const int axis = plan->file_order[place];
        steps[axis] = plan->reversed[axis] ? -step : step;
        corner += plan->reversed[axis] ? (part->size[axis] - 1) * step : 0;
        step *= part->size[axis];
    }
    place_part(plan, part, corner, steps, whole, to);
}

/* Halves the part along the file's slowest axis until it fits the window. */
/* NOLINTNEXTLINE(misc-no-recursion): halving keeps it shallow */
static bool gather(image_reader *reader, box part, const box *whole, char *to)
{
    const reorder *plan = reader->reorder;
    if (box_bytes(plan, &part) <= plan->window_bytes) {
        if (!read_runs(reader, &part))
            return false;
        place_window(plan, &part, whole, to);
        return true;
    }
    int slowest = 0;
    for (int place = plan->rank - 1; place >= 0; place--)
        slowest = part.size[plan->file_order[place]] > 1 ? plan->file_order[place] : slowest;
    box rest = part;
    part.size[slowest] /= 2;
    rest.size[slowest] -= part.size[slowest];
    rest.start[slowest] += part.size[slowest];
    const bool backwards = plan->reversed[slowest];
    return gather(reader, backwards ? rest : part, whole, to) &&
           gather(reader, backwards ? part : rest, whole, to);
}

/* Not from 0: AMD's processors copy slowly to just past the same place in another page, which is
 * where malloc() starts a large buffer. */
static int64_t scratch_offset(const reorder *plan, int64_t chunk)
{
    return SCRATCH_START + part_start(plan, &plan->chunks, chunk) * plan->element_size;
}

static bool fill_scratch(image_reader *reader)
{
    reorder *plan = reader->reorder;
    const char *beside = reader->request.scratch_beside ? reader->request.scratch_beside : "";
    const char *const subject = "the scratch file that puts it in order";
    bool filled = (staged_scratch(&plan->scratch, beside) &&
                   system_reserve(&plan->scratch, scratch_offset(plan, plan->chunks.count))) ||
                  failure_in(subject);
    background_writer writer;
    background_open(&writer, &plan->scratch, plan->chunks_held > 1);
    for (int64_t index = 0; filled && index < plan->chunks.count; index++) {
        const box chunk = chunk_box(plan, index);
        const size_t bytes = (size_t)box_bytes(plan, &chunk);
        char *held = plan->buffer + index % plan->chunks_held * part_bytes(plan, &plan->chunks);
        filled = gather(reader, chunk, &chunk, held) &&
                 (background_write(&writer, scratch_offset(plan, index), held, bytes) ||
                  failure_in(subject));
    }
    filled = (background_close(&writer) || failure_in(subject)) && filled;
    if (!filled)
        system_close(&plan->scratch);
    return filled;
}

static bool intersect(const reorder *plan, const box *a, const box *b, box *shared)
{
    for (int axis = 0; axis < plan->rank; axis++) {
        shared->start[axis] = larger(a->start[axis], b->start[axis]);
        shared->size[axis] =
            smaller(a->start[axis] + a->size[axis], b->start[axis] + b->size[axis]) -
            shared->start[axis];
        if (shared->size[axis] < 1)
            return false;
    }
    return true;
}

static bool is_one_range(const reorder *plan, const box *part, const box *whole)
{
    int axis = 0;
    while (axis < plan->rank && part->size[axis] == 1)
        axis++;
    while (++axis < plan->rank)
        if (part->size[axis] != whole->size[axis])
            return false;
    return true;
}

static bool collect(const reorder *plan, const box *block, char *to)
{
    for (int64_t index = 0; index < plan->chunks.count; index++) {
        const box chunk = chunk_box(plan, index);
        box shared = chunk;
        int64_t steps[MAX_STORED_AXES];
        if (!intersect(plan, block, &chunk, &shared))
            continue;
        const int64_t offset = scratch_offset(plan, index) + locate(plan, &shared, &chunk, steps);
        const bool direct = is_one_range(plan, &shared, block);
        char *place = direct ? to + locate(plan, &shared, block, steps) : plan->window;
        if (!system_read(&plan->scratch, offset, place, (size_t)box_bytes(plan, &shared)))
            return false;
        if (!direct)
            place_part(plan, &shared, plan->window, steps, block, to);
    }
    return true;
}

static bool load_block(image_reader *reader, const box *block, char *to)
{
    const reorder *plan = reader->reorder;
    return plan->needs_scratch ? collect(plan, block, to) : gather(reader, *block, block, to);
}

static const char *hold_block(image_reader *reader, int64_t index, const box *block)
{
    reorder *plan = reader->reorder;
    const int64_t bytes = part_bytes(plan, &plan->blocks);
    for (int slot = 0; slot < SLOTS; slot++)
        if (plan->held[slot] == index)
            return plan->buffer + slot * bytes;
    const int slot = plan->next_slot;
    plan->next_slot = (slot + 1) % (int)smaller(SLOTS, plan->blocks.count);
    plan->held[slot] = load_block(reader, block, plan->buffer + slot * bytes) ? index : -1;
    return plan->held[slot] < 0 ? NULL : plan->buffer + slot * bytes;
}

bool reorder_read(image_reader *reader, int64_t first, int64_t count, void *to)
{
    reorder *plan = reader->reorder;
    if (!plan->window)
        plan->window = allocate_or_fail((size_t)plan->window_bytes);
    if (!plan->buffer)
        plan->buffer = allocate_or_fail((size_t)plan->buffer_bytes);
    if (!plan->window || !plan->buffer ||
        (plan->needs_scratch && !plan->scratch.open && !fill_scratch(reader)))
        return false;

    const cutting *blocks = &plan->blocks;
    const int64_t length = plan->size[blocks->place];
    const int64_t size = plan->element_size;
    for (int64_t done = 0, step; done < count; done += step) {
        const int64_t line = (first + done) / blocks->inner;
        const int64_t index = line / length * blocks->steps + line % length / blocks->step;
        const box block = part_box(plan, blocks, index);
        const int64_t skipped = first + done - part_start(plan, blocks, index);
        const int64_t elements = box_bytes(plan, &block) / size;
        char *place = (char *)to + done * size;
        step = smaller(count - done, elements - skipped);
        if (step == elements) {
            if (!load_block(reader, &block, place))
                return false;
            continue;
        }
        const char *held = hold_block(reader, index, &block);
        if (!held)
            return false;
        memcpy(place, held + skipped * size, (size_t)(step * size));
    }
    return true;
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
                    .held = {-1, -1, -1}};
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

void reorder_free(reorder *plan)
{
    if (!plan)
        return;
    system_close(&plan->scratch);
    free(plan->window);
    free(plan->buffer);
    free(plan);
}
