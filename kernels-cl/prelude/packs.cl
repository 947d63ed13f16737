/* A pack is LANES neighbours in a row: a CPU's vector register, or one access of a GPU's thread.
 * Packs take + - * / with each other and with a `real`. This is all that differs by language. */
#pragma once

#include "common/elements.cl"

/* A solver promises a tolerance and not the same bits, so its products may fuse with sums. */
#ifdef __OPENCL_VERSION__
#pragma OPENCL FP_CONTRACT ON
#endif

#ifdef __CUDACC__
template <typename element> struct alignas(LANES * sizeof(element)) vector_of {
    element lanes[LANES];
};
#define VECTOR(element) vector_of<element>
#endif

#ifdef HOST
typedef real pack __attribute__((vector_size(LANES * sizeof(real))));
#if FLOAT64
typedef i64 pack_mask __attribute__((vector_size(sizeof(pack))));
#else
typedef i32 pack_mask __attribute__((vector_size(sizeof(pack))));
#endif
#define WIDE_PRODUCT(a, b) ((i64)(a) * (b))
#else
typedef VECTOR(REAL) pack;
#endif
typedef VECTOR(float) narrow_pack;

typedef union open_pack {
    pack whole;
    real lanes[LANES];
} open_pack;

#define FOR_EACH_LANE(lane) FOR_EACH (lane, 0, LANES)

#if defined(__CUDACC__)

template <typename to, typename from> INLINE VECTOR(to) converted(VECTOR(from) given)
{
    VECTOR(to) result;
    FOR_EACH_LANE (i)
        result.lanes[i] = (to)given.lanes[i];
    return result;
}
#define CONVERT_VECTOR(element, from) converted<element>(from)

#define LANEWISE(signature, expression)                                                            \
    INLINE pack signature                                                                          \
    {                                                                                              \
        pack result;                                                                               \
        FOR_EACH_LANE (i)                                                                          \
            result.lanes[i] = expression;                                                          \
        return result;                                                                             \
    }
#define PACK_OPERATOR(sign)                                                                        \
    LANEWISE(operator sign(pack a, pack b), a.lanes[i] sign b.lanes[i])                            \
    LANEWISE(operator sign(real a, pack b), a sign b.lanes[i])                                     \
    LANEWISE(operator sign(pack a, real b), a.lanes[i] sign b)
PACK_OPERATOR(+)
PACK_OPERATOR(-)
PACK_OPERATOR(*)
PACK_OPERATOR(/)
LANEWISE(repeated(real number), number)
LANEWISE(where_less(pack a, pack b, pack then, pack otherwise),
         a.lanes[i] < b.lanes[i] ? then.lanes[i] : otherwise.lanes[i])
#define MEMORY_BARRIER GROUP_BARRIER

#else

INLINE pack repeated(real number)
{
    return BROADCAST(REAL, number);
}

#define MEMORY_BARRIER() barrier(CLK_GLOBAL_MEM_FENCE)

INLINE pack where_less(pack a, pack b, pack then, pack otherwise)
{
#ifdef HOST
    const pack_mask is_less = (pack_mask)(a < b);
    return (pack)((is_less & (pack_mask)then) | (~is_less & (pack_mask)otherwise));
#else
    return a < b ? then : otherwise;
#endif
}

#endif

/* Lanes of a and then b: from `first`, in pairs that are `gap` apart and start at each `step`. */
INLINE pack shuffled(pack a, pack b, int first, int gap, int step)
{
#if defined(HOST) && !defined(__clang__)
    pack_mask order = {0};
    UNROLL_FIXED
    for (int i = 0; i < LANES / 2; i++) {
        order[2 * i] = first + i * step;
        order[2 * i + 1] = first + i * step + gap;
    }
    return __builtin_shuffle(a, b, order);
#else
    const open_pack low = {a}, high = {b};
    open_pack result = {a};
    FOR_EACH_LANE (i) {
        const int from = first + i / 2 * step + i % 2 * gap;
        result.lanes[i] = from < LANES ? low.lanes[from % LANES] : high.lanes[from % LANES];
    }
    return result.whole;
#endif
}
