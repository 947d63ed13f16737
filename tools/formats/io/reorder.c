/* The image is read in blocks. Where a block is a few long runs of the file, such as one for each
 * channel, it is gathered from there. Otherwise each block would cost a pass over the file, so the
 * file is read once, in chunks, and each chunk goes to a scratch file in the image's order. A
 * block is then one run from each chunk. */
#include "reorder.h"

#include "reorder_plan.h"
#include "staged.h"
#include "strided_copy.h"

#include <stdlib.h>

enum { SCRATCH_START = 128 };

/* Part of the array, by the image's axes. */
typedef struct box {
    int64_t start[MAX_STORED_AXES], size[MAX_STORED_AXES];
} box;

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
 * where a large buffer starts. */
static int64_t scratch_offset(const reorder *plan, int64_t chunk)
{
    return SCRATCH_START + part_start(plan, &plan->chunks, chunk) * plan->element_size;
}

static char *chunk_place(const reorder *plan, int64_t index)
{
    return plan->buffer + index % plan->chunks_held * part_bytes(plan, &plan->chunks);
}

static bool write_chunk(void *state, int64_t index)
{
    const reorder *plan = state;
    const box chunk = chunk_box(plan, index);
    return system_write(&plan->scratch, scratch_offset(plan, index), chunk_place(plan, index),
                        (size_t)box_bytes(plan, &chunk));
}

static bool fill_scratch(image_reader *reader)
{
    reorder *plan = reader->reorder;
    const char *beside = reader->request.scratch_beside ? reader->request.scratch_beside : "";
    const char *const subject = "the scratch file that puts it in order";
    bool filled = (staged_scratch(&plan->scratch, beside) &&
                   system_reserve(&plan->scratch, scratch_offset(plan, plan->chunks.count))) ||
                  failure_in(subject);
    background writer;
    background_open(&writer, write_chunk, plan, plan->chunks_held > 1);
    for (int64_t index = 0; filled && index < plan->chunks.count; index++) {
        const box chunk = chunk_box(plan, index);
        filled = gather(reader, chunk, &chunk, chunk_place(plan, index)) &&
                 (background_start(&writer, index) || failure_in(subject));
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

static char *block_place(const reorder *plan, const held_block *held)
{
    return plan->buffer + held->place * part_bytes(plan, &plan->blocks);
}

static bool collect_ahead(void *state, int64_t index)
{
    reorder *plan = state;
    const box block = part_box(plan, &plan->blocks, index);
    plan->ahead.index = collect(plan, &block, block_place(plan, &plan->ahead)) ? index : -1;
    return true; /* a failure shows if that block is asked for */
}

static void read_ahead(reorder *plan, int64_t index)
{
    if (!plan->reads_ahead)
        background_open(&plan->collector, collect_ahead, plan, true);
    plan->reads_ahead = true;
    background_start(&plan->collector, index);
}

/* Until then, the collector has the window and `ahead`. */
static void await_collector(reorder *plan)
{
    if (plan->reads_ahead)
        background_await(&plan->collector);
}

static bool load_block(image_reader *reader, const box *block, char *to)
{
    reorder *plan = reader->reorder;
    await_collector(plan);
    return plan->needs_scratch ? collect(plan, block, to) : gather(reader, *block, block, to);
}

static const char *hold_block(image_reader *reader, int64_t index, const box *block)
{
    reorder *plan = reader->reorder;
    for (int slot = 0; slot < SLOTS; slot++)
        if (plan->held[slot].index == index)
            return block_place(plan, &plan->held[slot]);
    held_block *held = &plan->held[plan->next_slot];
    plan->next_slot = (plan->next_slot + 1) % (int)smaller(SLOTS, plan->blocks.count);
    await_collector(plan);
    if (plan->ahead.index == index) {
        const held_block spare = {-1, held->place};
        *held = plan->ahead;
        plan->ahead = spare;
    } else {
        held->index = load_block(reader, block, block_place(plan, held)) ? index : -1;
    }
    if (held->index < 0)
        return NULL;
    if (plan->may_read_ahead && index == plan->last_held + 1 && index + 1 < plan->blocks.count)
        read_ahead(plan, index + 1);
    plan->last_held = index;
    return block_place(plan, held);
}

bool reorder_read(image_reader *reader, int64_t first, int64_t count, void *to)
{
    reorder *plan = reader->reorder;
    if (!plan->window)
        plan->window = system_allocate_large((size_t)plan->window_bytes);
    if (!plan->buffer)
        plan->buffer = system_allocate_large((size_t)plan->buffer_bytes);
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

void reorder_free(reorder *plan)
{
    if (!plan)
        return;
    if (plan->reads_ahead)
        background_close(&plan->collector);
    system_close(&plan->scratch);
    free(plan->window);
    free(plan->buffer);
    free(plan);
}
