/* How the solver's kernels get their arguments, share out a grid, and sum over it. A group is one
 * work-item on a CPU, which then goes along whole rows, and many on a GPU. */
#pragma once

#include "prelude/packs.cl"
#include "solve/interface.h"

#ifdef ONE_ITEM_GROUPS
#define MEMBER 0U
#define MEMBERS 1U
#define MOST_MEMBERS 1
#define TEAM_BARRIER()
#define PACK_AT(address) LOAD_VECTOR(REAL, address)
#define WIDENED_AT(address) LOAD_WIDENED(REAL, float, float, address)
#define PUT_PACK(type, element, address, from) STORE_VECTOR(element, address, from)
#else
#define MEMBER INDEX_IN_GROUP
#define MEMBERS GROUP_SIZE
#define MOST_MEMBERS MAX_GROUP_SIZE
#define TEAM_BARRIER GROUP_BARRIER
#define PACK_AT(address) (*(GLOBAL const pack *)(address))
#define WIDENED_AT(address) CONVERT_VECTOR(REAL, *(GLOBAL const narrow_pack *)(address))
#define PUT_PACK(type, element, address, from) (*(GLOBAL type *)(address) = (from))
#endif

typedef struct team {
    GLOBAL char *buffers[SLOT_COUNT];
    const solver_arguments *given;
    GROUP_POINTER real *shared;
    u32 group;
    u32 groups;
} team;

/* Defines kernel `name`, which calls run_`name`(). */
#ifdef HOST
#define IS_ON_DOMAIN(t) has_flag(t, ON_DOMAIN)
#define HAS_DEPTH(cells) (cells).has_depth
#define SOLVER_KERNEL(name)                                                                        \
    __attribute__((flatten)) KERNEL name(const host_call *call, u32 group)                         \
    {                                                                                              \
        const solver_arguments given = *(const solver_arguments *)call->arguments;                 \
        char *const *const b = call->buffers;                                                      \
        RUN_AS_TEAM(name, b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7], b[8], b[9], b[10],       \
                    b[11]);                                                                        \
    }
#else
#define SOLVER_KERNEL(name)                                                                        \
    KERNEL name(GLOBAL char *b0, GLOBAL char *b1, GLOBAL char *b2, GLOBAL char *b3,                \
                GLOBAL char *b4, GLOBAL char *b5, GLOBAL char *b6, GLOBAL char *b7,                \
                GLOBAL char *b8, GLOBAL char *b9, GLOBAL char *b10, GLOBAL char *b11,              \
                BY_VALUE solver_arguments given)                                                   \
    {                                                                                              \
        RUN_AS_TEAM(name, b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, b10, b11);                       \
    }
#endif
#define RUN_AS_TEAM(name, b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, b10, b11)                        \
    GROUP_ARRAY real shared[MAX_SUMS * MOST_MEMBERS];                                              \
    const team t = {{b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, b10, b11},                            \
                    &given,                                                                        \
                    shared,                                                                        \
                    GROUP_INDEX,                                                                   \
                    GROUP_COUNT};                                                                  \
    run_##name(&t)

INLINE bool has_flag(const team *t, int flag)
{
    return (t->given->flags & flag) != 0;
}

INLINE bool has_slot(const team *t, int slot)
{
    return t->given->types[slot] != NO_TYPE;
}

INLINE GLOBAL char *bytes_of(const team *t, int slot)
{
    return t->buffers[slot] + t->given->starts[slot] * (i64)START_UNIT;
}

/* For a buffer that always has the kernel's precision. */
INLINE GLOBAL real *reals_of(const team *t, int slot)
{
    return (GLOBAL real *)bytes_of(t, slot);
}

INLINE real number_of(const team *t, int index)
{
    return REAL_FROM_BITS(t->given->numbers[index]);
}

/* Numbers of the kernel's precision, or float32. */
typedef struct operand {
    GLOBAL char *bytes;
    bool is_narrow;
} operand;

INLINE operand operand_of(const team *t, int slot)
{
    const operand made = {bytes_of(t, slot), FLOAT64 && t->given->types[slot] == TYPE_FLOAT32};
    return made;
}

INLINE operand as_operand(GLOBAL real *numbers)
{
    const operand made = {(GLOBAL char *)numbers, false};
    return made;
}

INLINE real read_number(operand from, i64 index)
{
    return from.is_narrow ? (real)((GLOBAL const float *)from.bytes)[index]
                          : ((GLOBAL const real *)from.bytes)[index];
}

INLINE void write_number(operand to, i64 index, real number)
{
    if (to.is_narrow)
        ((GLOBAL float *)to.bytes)[index] = (float)number;
    else
        ((GLOBAL real *)to.bytes)[index] = number;
}

INLINE pack read_pack(operand from, i64 index)
{
    if (from.is_narrow)
        return WIDENED_AT((GLOBAL float *)from.bytes + index);
    return PACK_AT((GLOBAL real *)from.bytes + index);
}

INLINE void write_pack(operand to, i64 index, pack values)
{
    if (to.is_narrow)
        PUT_PACK(narrow_pack, float, (GLOBAL float *)to.bytes + index,
                 CONVERT_VECTOR(float, values));
    else
        PUT_PACK(pack, REAL, (GLOBAL real *)to.bytes + index, values);
}

INLINE real table_entry(const team *t, int which)
{
    const int entry = t->given->entries[which];
    const bool is_wide = t->given->types[SLOT_TABLE] == TYPE_FLOAT64;
    if (entry == NO_ENTRY)
        return 1;
    return load_element(is_wide ? TYPE_FLOAT64 : TYPE_FLOAT32,
                        bytes_of(t, SLOT_TABLE) + (i64)entry * (is_wide ? 8 : 4));
}

/* a / b, but 0 where b is, so that a breakdown leaves the vectors as they were. */
INLINE real ratio(real a, real b)
{
    return b == 0 ? 0 : a / b;
}

/* One work-item's part of a tile. */
typedef struct share {
    u32 this_row, end_row, row_step;
    int x, end_x, x_step;
} share;

/* A work-item takes `width` cells at a time. */
INLINE share share_of(const team *t, tiling tiles, layout cells, int width, u32 tile)
{
    const int shift = MOST_MEMBERS > 1 ? tiles.shift : 0;
    const u32 rows = (u32)cells.size[AXIS_Z] * (u32)cells.size[AXIS_Y];
    tile = has_flag(t, BACKWARDS) ? tiles.count - 1 - tile : tile;
    const u32 down = tile / tiles.tiles_across;
    const u32 end_row = (down + 1) * tiles.tile_rows;
    const int first_x = (int)(tile - down * tiles.tiles_across) * tiles.tile_width;
    const share mine = {down * tiles.tile_rows + (MEMBER >> shift),
                        end_row < rows ? end_row : rows,
                        MEMBERS >> shift,
                        first_x + (int)(MEMBER & ((1U << shift) - 1)) * width,
                        smaller(first_x + tiles.tile_width, cells.size[AXIS_X]),
                        width << shift};
    return mine;
}

#define FOR_EACH_ROW(mine, t, tiles, cells, width)                                                 \
    for (u32 tile = (t)->group; tile < (tiles).count; tile += (t)->groups)                         \
        for (share mine = share_of(t, tiles, cells, width, tile);                                  \
             (mine).this_row < (mine).end_row; (mine).this_row += (mine).row_step)

#define FOR_EACH_X(at, mine)                                                                       \
    DO_NOT_UNROLL                                                                                  \
    for (int at = (mine).x; at < (mine).end_x; at += (mine).x_step)

/* Where a pack starts in its row. No border has a say in an inner one. */
typedef struct place {
    int x;
    bool is_inner;
} place;

#ifdef ONE_ITEM_GROUPS
/* A CPU has a loop of its own for the inner places, and then goes back for the others. */
INLINE int inner_end(share mine, layout cells, bool is_on_border)
{
    const int end = smaller(mine.end_x, (cells.size[AXIS_X] - 2) / mine.x_step * mine.x_step);
    return is_on_border || end <= mine.x_step ? 0 : end;
}

INLINE int past_inner(int x, int end)
{
    return x > 0 && x < end ? end : x;
}

INLINE place first_place(share mine, int end, bool is_inner)
{
    const place first = {is_inner ? LARGER(mine.x, mine.x_step) : past_inner(mine.x, end),
                         is_inner};
    return first;
}

#define FOR_EACH_PLACE(at, mine, cells, is_on_border)                                              \
    UNROLL                                                                                         \
    for (int lap = 0, end = inner_end(mine, cells, is_on_border); lap < 2; lap++)                  \
        DO_NOT_UNROLL                                                                              \
    for (place at = first_place(mine, end, lap == 0); (at).x < (lap == 0 ? end : (mine).end_x);    \
         (at).x = past_inner((at).x + (mine).x_step, lap == 0 ? 0 : end))
#else
#define FOR_EACH_PLACE(at, mine, cells, is_on_border)                                              \
    DO_NOT_UNROLL                                                                                  \
    for (place at = {(mine).x, false}; (at).x < (mine).end_x; (at).x += (mine).x_step)
#endif

INLINE pack lane_numbers(void)
{
    open_pack numbers = {repeated(0)};
    FOR_EACH_LANE (i)
        numbers.lanes[i] = (real)i;
    return numbers.whole;
}

/* The first `count` lanes, and then `rest`. */
INLINE pack first_lanes(pack values, int count, real rest)
{
    if (RARELY(count < LANES))
        return where_less(lane_numbers(), repeated((real)count), values, repeated(rest));
    return values;
}

/* With 0 past the end of its row. */
INLINE pack trimmed(pack values, layout cells, place at)
{
    return at.is_inner ? values : first_lanes(values, cells.size[AXIS_X] - at.x, 0);
}

INLINE real lane_sum(pack values)
{
    const open_pack opened = {values};
    real sum = 0;
    FOR_EACH_LANE (i)
        sum += opened.lanes[i];
    return sum;
}

INLINE real joined(const team *t, real a, real b)
{
    return !has_flag(t, TAKES_MAXIMA) ? a + b : a > b ? a : b;
}

/* Gives member 0 the group's totals. Every step has a fixed place, so their bits are repeatable. */
INLINE void join_members(const team *t, real *totals, int count)
{
    FOR_EACH (k, 0, count)
        t->shared[(u32)k * MOST_MEMBERS + MEMBER] = totals[k];
    for (u32 reach = MEMBERS / 2; reach > 0; reach /= 2) {
        TEAM_BARRIER();
        FOR_EACH (k, 0, count) {
            GROUP_POINTER real *own = t->shared + (u32)k * MOST_MEMBERS + MEMBER;
            if (MEMBER < reach)
                totals[k] = *own = joined(t, *own, own[reach]);
        }
    }
}

INLINE void leave_partials(const team *t, real *totals, int count)
{
    if (!has_flag(t, TAKES_SUMS))
        return;
    join_members(t, totals, count);
    FOR_EACH (k, 0, count)
        if (MEMBER == 0)
            reals_of(t, SLOT_PARTIALS)[(u32)k * t->groups + t->group] = totals[k];
}
