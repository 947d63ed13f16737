#include "stream/ring.h"

#include "base/error.h"
#include "stencil/boxes.h"

typedef struct turning {
    const ring *slots;
    slab in_flight[MAX_RING_SLOTS];
    int64_t begun;
    int64_t ended;
} turning;

static stencl_status end_oldest(turning *state)
{
    const slab *part = &state->in_flight[state->ended++ % state->slots->slot_count];
    return state->slots->end(state->slots->data, part, state->ended == state->begun);
}

static stencl_status begin_next(void *data, const job *narrowed, const int64_t *start)
{
    turning *state = data;
    const ring *slots = state->slots;
    if (state->begun - state->ended == slots->slot_count)
        TRY(end_oldest(state));
    const int slot = (int)(state->begun++ % slots->slot_count);
    slab *part = &state->in_flight[slot];
    *part = (slab){.points = narrowed->points, .slot = slot};
    memcpy(part->start, start, (size_t)part->points.ndim * sizeof *start);
    (slots->keeps_true_ends ? footprint_trim : footprint_unroll)(slots->reads, &part->points);
    return slots->begin(slots->data, part, narrowed);
}

stencl_status ring_run(const ring *slots, const job *work, const int64_t *box)
{
    turning state = {.slots = slots};
    TRY(for_each_box(work, box, begin_next, &state));
    while (state.ended < state.begun)
        TRY(end_oldest(&state));
    return STENCL_OK;
}
