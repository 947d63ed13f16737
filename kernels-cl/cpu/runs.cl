/* Moving runs of elements between an array and scratch memory, a vector at a time. */
#pragma once

#include "common/elements.cl"

#define SCRATCH GLOBAL

/* A loop of a few vectors or rows, which are to stay in registers. */
#define FOR_FIXED(index, count)                                                                    \
    UNROLL_FIXED                                                                                   \
    for (int index = 0; index < (count); index++)

typedef VECTOR(REAL) real_vector;

INLINE real_vector fuse_vectors(real_vector a, real_vector b, real_vector c)
{
#ifdef HOST
    real_vector fused;
    for (int lane = 0; lane < LANES; lane++)
        fused[lane] = FUSED_MULTIPLY_ADD(a[lane], b[lane], c[lane]);
    return fused;
#else
    return FUSED_MULTIPLY_ADD(a, b, c);
#endif
}

#define LOAD_VECTOR_IF_TYPE(name, word, lane, element, size, kind)                                 \
    if (IS_TYPE(type, name))                                                                       \
        numbers = CONVERT_VECTOR(REAL, LOAD_VECTOR(lane, address));
INLINE real_vector load_vector(int type, GLOBAL const char *address)
{
    real_vector numbers = BROADCAST(REAL, 0);
    DEVICE_TYPES(LOAD_VECTOR_IF_TYPE)
    return numbers;
}

#define STORE_OR_STREAM(lane, elements)                                                            \
    if (streaming)                                                                                 \
        STREAM_VECTOR(lane, address, elements);                                                    \
    else                                                                                           \
        STORE_VECTOR(lane, address, elements);
#define STORE_FLOATS_IF_TYPE(name, word, lane, element, size, kind)                                \
    if (IS_TYPE(type, name)) {                                                                     \
        STORE_OR_STREAM(lane, CONVERT_VECTOR(lane, numbers))                                       \
    }
#define STORE_INTEGERS_IF_TYPE(name, word, lane, element, size, kind)                              \
    if (IS_TYPE(type, name)) {                                                                     \
        STORE_OR_STREAM(lane, CONVERT_VECTOR(lane, CONVERT_VECTOR(int, numbers)))                  \
    }

/* For any type but the wide integers. */
INLINE void store_vector(int type, GLOBAL char *address, SCRATCH const real *from, bool streaming)
{
    const real_vector numbers = LOAD_VECTOR(REAL, from);
    FLOAT_TYPES(STORE_FLOATS_IF_TYPE)
    NARROW_TYPES(STORE_INTEGERS_IF_TYPE)
}

/* Loads `count` elements that lie `step` elements apart. */
INLINE void load_run(int type, SCRATCH real *RESTRICT to, GLOBAL const char *from, int step,
                     int count)
{
    const i64 size = type_size(type);
    if (step != 1 || count < LANES) {
        for (i64 i = 0; i < count; i++)
            to[i] = load_element(type, from + i * step * size);
        return;
    }
    /* The first and last vectors overlap the others, so that those are stored aligned. */
    const i64 aligned = LANES - (i64)((size_t)to / sizeof(real) % LANES);
    const i64 last = count - LANES;
    STORE_VECTOR(REAL, to, load_vector(type, from));
    for (i64 i = aligned; i < last; i += LANES)
        STORE_VECTOR(REAL, to + i, load_vector(type, from + i * size));
    STORE_VECTOR(REAL, to + last, load_vector(type, from + last * size));
}

/* Stores adjacent elements, through the cache. */
INLINE void store_run(int type, GLOBAL char *to, SCRATCH const real *RESTRICT from, int count)
{
    const i64 size = type_size(type);
    if (count < LANES || type_is_wide(type)) {
        for (i64 i = 0; i < count; i++)
            store_element(type, to + i * size, from[i]);
        return;
    }
    const i64 last = count - LANES;
    for (i64 i = 0; i < last; i += LANES)
        store_vector(type, to + i * size, from + i, false);
    store_vector(type, to + last * size, from + last, false);
}

/* Stores adjacent elements. Whole cache lines go past the cache, which saves reading them first. */
INLINE void stream_run(int type, GLOBAL char *to, SCRATCH const real *from, int count)
{
    const int size = type_size(type);
    const int line = CACHE_LINE / size;
    const bool can_stream = !type_is_wide(type);
    const int head = can_stream ? smaller((int)(-(size_t)to % CACHE_LINE) / size, count) : count;
    const int tail = head + (count - head) / line * line;
    if (head > 0)
        store_run(type, to, from, head);
    if (tail < count)
        store_run(type, to + (i64)tail * size, from + tail, count - tail);
    for (i64 i = head; i < tail; i += LANES)
        store_vector(type, to + i * size, from + i, true);
}
