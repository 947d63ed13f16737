/* Moving runs of elements between an array and scratch memory, a vector at a time. */
#pragma once

#include "common/elements.cl"

#define SCRATCH GLOBAL

/* A loop of a few vectors or rows, which are to stay in registers. */
#define FOR_FIXED(index, count)                                                                    \
    UNROLL_FIXED                                                                                   \
    for (int index = 0; index < (count); index++)

typedef VECTOR(REAL) real_vector;

/* Narrow integers are converted by way of this. */
#ifdef INT16
#define WHOLE short
#else
#define WHOLE int
#endif

INLINE real_vector fuse_vectors(real_vector a, real_vector b, real_vector c)
{
#ifdef FUSE_VECTORS
    return FUSE_VECTORS(a, b, c);
#elif defined(HOST)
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
#define WIDEN_IF_TYPE(name, word, lane, element, size, kind)                                       \
    if (IS_TYPE(type, name))                                                                       \
        numbers = CONVERT_VECTOR(REAL, LOAD_WIDENED(WHOLE, lane, element, address));
INLINE real_vector load_vector(int type, GLOBAL const char *address)
{
    real_vector numbers = BROADCAST(REAL, 0);
    NARROW_TYPES(WIDEN_IF_TYPE)
    WIDE_TYPES(LOAD_VECTOR_IF_TYPE)
    FLOAT_TYPES(LOAD_VECTOR_IF_TYPE)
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
        STORE_OR_STREAM(                                                                           \
            lane, CONVERT_VECTOR(lane, CONVERT_VECTOR(short, CONVERT_VECTOR(WHOLE, numbers))))     \
    }

/* For any type but the wide integers. */
INLINE void store_vector(int type, GLOBAL char *address, real_vector numbers, bool streaming){
    FLOAT_TYPES(STORE_FLOATS_IF_TYPE) NARROW_TYPES(STORE_INTEGERS_IF_TYPE)}

/* Loads `count` elements that lie `step` elements apart. */
INLINE
    void load_run(int type, SCRATCH real *RESTRICT to, GLOBAL const char *from, int step, int count)
{
    const i64 size = type_size(type);
    if (step != 1) {
        VECTORISE
        for (i64 i = 0; i < count; i++)
            to[i] = load_element(type, from + i * step * size);
    } else if (count < LANES) {
        KEEP_SMALL
        for (i64 i = 0; i < count; i++)
            to[i] = load_element(type, from + i * size);
    } else {
        /* The first and last vectors overlap the others, so that those are stored aligned. */
        const i64 aligned = LANES - (i64)((size_t)to / sizeof(real) % LANES);
        const i64 last = count - LANES;
        STORE_VECTOR(REAL, to, load_vector(type, from));
        for (i64 i = aligned; i < last; i += LANES)
            STORE_VECTOR(REAL, to + i, load_vector(type, from + i * size));
        STORE_VECTOR(REAL, to + last, load_vector(type, from + last * size));
    }
}

/* A row on its way to adjacent elements of an array. From `first` to `end` it is whole vectors, and
 * whole cache lines if they go past the cache, which saves reading them first. */
typedef struct sink {
    GLOBAL char *array;
    SCRATCH real *scratch;
    int first, end;
    bool streaming;
} sink;

INLINE sink sink_for(int type, GLOBAL char *array, SCRATCH real *scratch, int count, bool streaming)
{
    const int size = type_size(type);
    const int first = streaming ? smaller((int)(-(size_t)array % CACHE_LINE) / size, count) : 0;
    const int unit = streaming ? CACHE_LINE / size : LANES;
    const int end = type_is_wide(type) ? first : first + ((count - first) & -unit);
    const sink made = {array, scratch, first, end, streaming};
    return made;
}

INLINE void store_middle(int type, sink from, bool streaming)
{
    DO_NOT_UNROLL
    for (i64 i = from.first; i < from.end; i += LANES)
        store_vector(type, from.array + i * type_size(type), LOAD_VECTOR(REAL, from.scratch + i),
                     streaming);
}

INLINE void store_ends(int type, sink from, int count)
{
    KEEP_SMALL
    for (i64 i = 0; i < from.first; i++)
        store_element(type, from.array + i * type_size(type), from.scratch[i]);
    KEEP_SMALL
    for (i64 i = from.end; i < count; i++)
        store_element(type, from.array + i * type_size(type), from.scratch[i]);
}
