#include "stencil/stretches.h"

#include <string.h>

/* One row's way through the taps. */
typedef struct tap_reader {
    const tap *next;
    const tap *end;
    int taken;
    offsets at; /* of the next, from the first row's point */
} tap_reader;

static void skip_zeros(tap_reader *reader, const variant *chosen, int axis, int row)
{
    while (reader->next < reader->end && reader->next->weight == 0)
        reader->next++;
    if (reader->next < reader->end)
        reader->at = along(variant_offsets(chosen, reader->next->offset), axis, row);
}

/* The rows whose next tap comes first, in the order of the operator's axes. A kernel lists its taps
 * in that order, so two rows then go through it together. Any other order only shares less. */
static int rows_to_move(const tap_reader *readers, const variant *chosen)
{
    const int left = (readers[0].next < readers[0].end) | (readers[1].next < readers[1].end) << 1;
    for (int own = 0; left == BOTH_ROWS && own < STENCIL_AXES; own++)
        for (int axis = 0; axis < STENCIL_AXES; axis++)
            if (chosen->operator_axis[axis] == own &&
                readers[0].at.on[axis] != readers[1].at.on[axis])
                return readers[0].at.on[axis] < readers[1].at.on[axis] ? 1 : 2;
    const bool differ = memcmp(&readers[0].at, &readers[1].at, sizeof(offsets)) != 0;
    return left == BOTH_ROWS && differ ? 1 : left;
}

int cut_stretches(const spec_loop *loop, const variant *chosen, bundle_form bundle,
                  stretch *stretches, void (*take)(void *data, double weight), void *data)
{
    tap_reader readers[TAP_ROWS];
    for (int row = 0; row < TAP_ROWS; row++) {
        readers[row] = (tap_reader){.next = loop->taps,
                                    .end = loop->taps + (row < bundle.rows ? loop->count : 0)};
        skip_zeros(&readers[row], chosen, bundle.axis, row);
    }
    int count = 0;
    stretch open = {.rows = 0};
    for (int rows; (rows = rows_to_move(readers, chosen)) != 0;) {
        const offsets at = readers[rows == 2].at;
        const offsets start = along(at, AXIS_X, -open.count);
        if (rows != open.rows || open.ends_runs != 0 ||
            memcmp(start.on, open.offset, sizeof start.on) != 0) {
            open = (stretch){{at.on[AXIS_Z], at.on[AXIS_Y], at.on[AXIS_X]}, .rows = rows};
            count++;
        }
        open.count++;
        for (int row = 0; row < TAP_ROWS; row++) {
            tap_reader *reader = &readers[row];
            if ((rows >> row & 1) == 0)
                continue;
            take(data, reader->next++->weight);
            skip_zeros(reader, chosen, bundle.axis, row);
            if (++reader->taken % RUN_TERMS == 0 || reader->next == reader->end)
                open.ends_runs |= 1 << row;
        }
        if (stretches)
            stretches[count - 1] = open;
    }
    return count;
}
