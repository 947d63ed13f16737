/* Moving values between a level and the next. Prolonging adds an interpolation of the coarse array
 * to the fine one: linear in a box, and constant over blocks on a domain, where it must not reach
 * through walls. Restricting is its transpose, scaled. */
#pragma once

#include "solve/operator.cl"

enum { PROLONG_TAPS = 2, RESTRICT_TAPS = 4 };

typedef struct transfer {
    bool is_linear;
    layout fine, coarse;
    transfer_axis axes[STENCIL_AXES];
} transfer;

typedef struct tap {
    int position;
    real weight;
} tap;

INLINE bool is_halved(const transfer *how, int axis)
{
    return how->fine.size[axis] != how->coarse.size[axis];
}

/* The weight of the upper of a fine point's two coarse points. */
INLINE real upper_weight(transfer_axis axis, int fine)
{
    return (real)axis.drift * (real)fine + ((real)axis.offset + (fine & 1 ? 0 : (real)0.5F));
}

/* Those of the even or the odd points of two packs from `first`. */
INLINE pack upper_weights(transfer_axis axis, int first)
{
    return 2 * (real)axis.drift * lane_numbers() + upper_weight(axis, first);
}

INLINE tap prolong_tap(const transfer *how, int axis, int fine, int number)
{
    const tap only = {is_halved(how, axis) ? fine / 2 : fine, (real)(number == 0)};
    if (!how->is_linear || !is_halved(how, axis))
        return only;
    const real upper = upper_weight(how->axes[axis], fine);
    const neighbour source = neighbour_at(how->coarse, axis, (fine + 1) / 2 - 1 + number);
    const tap found = {source.position, source.is_outside ? 0 : number == 0 ? 1 - upper : upper};
    return found;
}

/* A block's points are taps 1 and 2. */
INLINE tap restrict_tap(const transfer *how, int axis, int coarse, int number)
{
    const int size = how->fine.size[axis];
    const int border = how->fine.border[axis];
    int fine = 2 * coarse - 1 + number;
    const tap same = {coarse, (real)(number == 1)};
    const tap in_block = {smaller(fine, size - 1), (real)(fine < size)};
    if (!how->is_linear || !is_halved(how, axis))
        return is_halved(how, axis) ? in_block : same;
    bool is_upper = number < 2;
    bool counts = true;
    /* A tap past an end collects what a fine point at an end gives to a coarse one outside. The
     * last fine point gives some only if its index is odd. */
    if (RARELY(fine < 0 || fine >= size)) {
        is_upper = (fine < 0) == (border == BORDER_WRAP);
        fine = is_upper ? size - 1 : 0;
        counts = border != BORDER_CONSTANT && number != 2 && (!is_upper || fine & 1);
    }
    const real upper = upper_weight(how->axes[axis], fine);
    const tap found = {fine, !counts ? 0 : is_upper ? upper : 1 - upper};
    return found;
}

/* The taps along z and y of one row. */
typedef struct row_taps {
    tap along[2][RESTRICT_TAPS];
} row_taps;

/* The rows that have a say. A plane of them is read together. */
#define FOR_EACH_SOURCE(z, y, taps, how, count, block_first, block_end)                            \
    FOR_EACH (z, 0, count)                                                                         \
        if (((how)->is_linear || (z >= (block_first) && z < (block_end))) &&                       \
            (HAS_DEPTH((how)->fine) ? (taps)->along[AXIS_Z][z].weight != 0 : z == (block_first)))  \
            FOR_EACH (y, 0, count)                                                                 \
                if ((how)->is_linear || (y >= (block_first) && y < (block_end)))

INLINE i64 source_start(layout cells, const row_taps *taps, int z, int y)
{
    return row_start(cells, HAS_DEPTH(cells) ? taps->along[AXIS_Z][z].position : 0,
                     taps->along[AXIS_Y][y].position);
}

INLINE real source_weight(const row_taps *taps, int z, int y)
{
    return taps->along[AXIS_Z][z].weight * taps->along[AXIS_Y][y].weight;
}

/* The outermost tap on either side of a coarse pack. */
INLINE tap outer_tap(const transfer *how, place here, int side)
{
    const int last = smaller(here.x + LANES, how->coarse.size[AXIS_X]) - 1;
    if (!here.is_inner || !is_halved(how, AXIS_X))
        return side == 0 ? restrict_tap(how, AXIS_X, here.x, 0)
                         : restrict_tap(how, AXIS_X, last, RESTRICT_TAPS - 1);
    const int fine = side == 0 ? 2 * here.x - 1 : 2 * (here.x + LANES);
    const real upper = upper_weight(how->axes[AXIS_X], fine);
    const tap found = {fine, side == 0 ? upper : 1 - upper};
    return found;
}

INLINE pack restricted(const transfer *how, operand from, const row_taps *taps, place here)
{
    const bool halves = is_halved(how, AXIS_X);
    const int left = here.is_inner ? LANES : how->coarse.size[AXIS_X] - here.x;
    const int first = halves ? 2 * here.x : here.x;
    const tap before = outer_tap(how, here, 0), after = outer_tap(how, here, 1);
    pack low = repeated(0), high = repeated(0);
    real before_sum = 0, after_sum = 0;
    FOR_EACH_SOURCE (z, y, taps, how, RESTRICT_TAPS, 1, 3) {
        const i64 start = source_start(how->fine, taps, z, y);
        const real weight = source_weight(taps, z, y);
        low = low + weight * read_pack(from, start + first);
        high = high + weight * read_pack(from, start + first + (halves ? LANES : 0));
        if (how->is_linear) {
            before_sum += weight * read_number(from, start + before.position);
            after_sum += weight * read_number(from, start + after.position);
        }
    }
    const pack even = shuffled(low, high, 0, 2, 4), odd = shuffled(low, high, 1, 2, 4);
    if (!halves || !how->is_linear)
        return halves ? even + odd : low;
    const pack even_up = upper_weights(how->axes[AXIS_X], first) * even;
    const pack odd_up = upper_weights(how->axes[AXIS_X], first + 1) * odd;
    return (lanes_before(before.weight * before_sum, odd_up) + even_up) +
           ((odd - odd_up) + lanes_after(even - even_up, after.weight * after_sum, left));
}

INLINE void restrict_level(const team *t, tiling tiles, const transfer *how, real scale,
                           operand from, operand to)
{
    FOR_EACH_ROW (mine, t, tiles, how->coarse, LANES) {
        const row at = find_row(how->coarse, mine.this_row);
        row_taps taps;
        FOR_EACH (axis, 0, AXIS_X)
            FOR_EACH (number, 0, RESTRICT_TAPS)
                taps.along[axis][number] = restrict_tap(how, axis, at.position[axis], number);
        FOR_EACH_PLACE (here, mine, how->coarse, false)
            write_pack(to, at.start + here.x,
                       trimmed(scale * restricted(how, from, &taps, here), how->coarse, here));
    }
}

INLINE stretch blended(const transfer *how, operand from, const row_taps *taps, place here)
{
    stretch sum = {repeated(0), repeated(0), repeated(0)};
    FOR_EACH_SOURCE (z, y, taps, how, PROLONG_TAPS, 0, 1) {
        const stretch part =
            read_stretch(from, how->coarse, source_start(how->coarse, taps, z, y), here, 0);
        const real weight = source_weight(taps, z, y);
        sum.before = sum.before + weight * part.before;
        sum.middle = sum.middle + weight * part.middle;
        sum.after = sum.after + weight * part.after;
    }
    return sum;
}

/* Adds to two fine packs. */
INLINE void prolong_pair(const transfer *how, operand from, const row_taps *taps, operand to,
                         i64 start, place here)
{
    const place next = {here.x + LANES, here.is_inner};
    const pack old_low = read_pack(to, start + here.x), old_high = read_pack(to, start + next.x);
    const bool halves = is_halved(how, AXIS_X);
    const place source = {halves ? here.x / 2 : here.x, here.is_inner};
    const stretch coarse = blended(how, from, taps, source);
    pack even = coarse.middle, odd = coarse.middle;
    if (how->is_linear) {
        even = coarse.before + upper_weights(how->axes[AXIS_X], here.x) * (even - coarse.before);
        odd = odd + upper_weights(how->axes[AXIS_X], here.x + 1) * (coarse.after - odd);
    }
    pack low = shuffled(even, odd, 0, LANES, 1), high = shuffled(even, odd, LANES / 2, LANES, 1);
    if (RARELY(!halves)) {
        low = coarse.middle;
        high = blended(how, from, taps, next).middle;
    }
    write_pack(to, start + here.x, trimmed(old_low + low, how->fine, here));
    write_pack(to, start + next.x, trimmed(old_high + high, how->fine, next));
}

INLINE void prolong_level(const team *t, tiling tiles, const transfer *how, operand from,
                          operand to)
{
    FOR_EACH_ROW (mine, t, tiles, how->fine, 2 * LANES) {
        const row at = find_row(how->fine, mine.this_row);
        row_taps taps;
        FOR_EACH (axis, 0, AXIS_X)
            FOR_EACH (number, 0, PROLONG_TAPS)
                taps.along[axis][number] = prolong_tap(how, axis, at.position[axis], number);
        FOR_EACH_PLACE (here, mine, how->fine, false)
            prolong_pair(how, from, &taps, to, at.start, here);
    }
}
