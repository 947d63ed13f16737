/* Moving runs of elements between an array and scratch memory, a vector at a time. */

#define SCRATCH GLOBAL

typedef VECTOR(REAL) real_vector;

INLINE real_vector load_vector(int type, GLOBAL const char *address)
{
#define LOAD(name, vector_element, element)                                                        \
    if (type == name)                                                                              \
        return CONVERT_VECTOR(REAL, LOAD_VECTOR(vector_element, address));
    ALL_TYPES(LOAD)
#undef LOAD
    return LOAD_VECTOR(REAL, address);
}

/* For any type but the 32-bit integers. */
INLINE void store_vector(int type, GLOBAL char *address, SCRATCH const real *from, bool streaming)
{
#define STORE_AS(vector_element, elements)                                                         \
    if (streaming)                                                                                 \
        STREAM_VECTOR(vector_element, address, elements);                                          \
    else                                                                                           \
        STORE_VECTOR(vector_element, address, elements);
#define STORE_FLOAT(name, vector_element, element)                                                 \
    if (type == name) {                                                                            \
        STORE_AS(vector_element, CONVERT_VECTOR(vector_element, LOAD_VECTOR(REAL, from)))          \
    }
#define STORE_INTEGER(name, vector_element, element)                                               \
    if (type == name) {                                                                            \
        VECTOR(vector_element)                                                                     \
        narrowed = CONVERT_VECTOR(vector_element, CONVERT_VECTOR(int, LOAD_VECTOR(REAL, from)));   \
        KEEP_IN_REGISTER(narrowed);                                                                \
        STORE_AS(vector_element, narrowed)                                                         \
    }
    FLOAT_TYPES(STORE_FLOAT)
    SMALL_INTEGER_TYPES(STORE_INTEGER)
#undef STORE_AS
#undef STORE_FLOAT
#undef STORE_INTEGER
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

/* Stores `count` elements `step` elements apart, through the cache. */
INLINE void store_run(int type, GLOBAL char *to, SCRATCH const real *RESTRICT from, int step,
                      int count)
{
    const i64 size = type_size(type);
    if (step != 1 || count < LANES || type == TYPE_UINT32 || type == TYPE_INT32) {
        for (i64 i = 0; i < count; i++)
            store_element(type, to + i * step * size, from[i]);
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
    const bool can_stream = type != TYPE_UINT32 && type != TYPE_INT32;
    const int head = can_stream ? smaller((int)(-(size_t)to % CACHE_LINE) / size, count) : count;
    const int tail = head + (count - head) / line * line;
    if (head > 0)
        store_run(type, to, from, 1, head);
    if (tail < count)
        store_run(type, to + (i64)tail * size, from + tail, 1, count - tail);
    for (i64 i = head; i < tail; i += LANES)
        store_vector(type, to + i * size, from + i, true);
}

/* Adds a run to LANES totals. */
INLINE void add_run(SCRATCH real *RESTRICT totals, SCRATCH const real *RESTRICT from, int count)
{
    const int whole = count / LANES * LANES;
    if (whole > 0) {
        real_vector sum = LOAD_VECTOR(REAL, from);
        for (i64 i = LANES; i < whole; i += LANES)
            sum += LOAD_VECTOR(REAL, from + i);
        STORE_VECTOR(REAL, totals, LOAD_VECTOR(REAL, totals) + sum);
    }
    for (int i = whole; i < count; i++)
        totals[i - whole] += from[i];
}
