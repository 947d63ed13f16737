/* Numbers: the type that arithmetic is done in, and single elements of each array type. */
#pragma once

#include "common/interface.h"

#if FLOAT64
#define REAL double
#define REAL_TYPE TYPE_FLOAT64
#define REAL_FROM_BITS(bits) DOUBLE_FROM_BITS((u64)(bits))
#define FUSED_MULTIPLY_ADD FLOAT_FMA
#elif defined(INT16)
#define REAL short
#define REAL_TYPE TYPE_INT16
#define REAL_FROM_BITS(bits) (short)FLOAT_FROM_BITS((u32)(bits))
#define FUSED_MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#else
#define REAL float
#define REAL_TYPE TYPE_FLOAT32
#define REAL_FROM_BITS(bits) FLOAT_FROM_BITS((u32)(bits))
#define FUSED_MULTIPLY_ADD FLOAT_FMA
#endif
typedef REAL real;

/* Reductions are gathered in the widest type that the device has. */
#ifdef HAS_FLOAT64
typedef double tally;
#define FLOAT_TYPES(DO) FLOAT32_TYPE(DO) FLOAT64_TYPE(DO)
#else
typedef float tally;
#define FLOAT_TYPES(DO) FLOAT32_TYPE(DO)
#endif
#define DEVICE_TYPES(DO) NARROW_TYPES(DO) WIDE_TYPES(DO) FLOAT_TYPES(DO)

/* A program's sizes.h has a bit for each type, border and sum that it uses, and says which loops it
 * has. Code for the rest then goes before it is inlined and unrolled, which halves a compile. */
#define IS_AMONG(used, kind, wanted) (((used) >> (wanted)&1) != 0 && (kind) == (wanted))
#define IS_TYPE(type, wanted) IS_AMONG(USED_TYPES, type, wanted)
#define IS_BORDER(border, wanted) IS_AMONG(USED_BORDERS, border, BORDER_##wanted)

/* A back end may compile each kernel of a program apart. They are numbered as the library lists
 * them. */
#ifdef ONLY_KERNEL
#define WANTS_KERNEL(number) ((number) == ONLY_KERNEL)
#else
#define WANTS_KERNEL(number) 1
#endif

/* A loop whose bounds the form settles. It unrolls, so its index is a constant too. */
#define FOR_EACH(index, first, end)                                                                \
    UNROLL                                                                                         \
    for (int index = first; index < (end); index++)
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

#define LOAD_IF_TYPE(name, word, lane, element, size, kind)                                        \
    if (IS_TYPE(type, name))                                                                       \
        number = (real)(*(GLOBAL const element *)address);
INLINE real load_element(int type, GLOBAL const char *address)
{
    real number = 0;
    DEVICE_TYPES(LOAD_IF_TYPE)
    return number;
}

/* A result is rounded and saturated already, but float32 has no number for the largest 32-bit
 * integers, and gives the power of two above instead. */
INLINE u32 real_to_u32(real number)
{
    return number >= (real)0xffffffffU ? 0xffffffffU : (u32)number;
}

INLINE i32 real_to_i32(real number)
{
    return number >= (real)0x7fffffff ? 0x7fffffff : (i32)number;
}

#define REAL_TO(name, element, number)                                                             \
    (name == TYPE_UINT32  ? (element)real_to_u32(number)                                           \
     : name == TYPE_INT32 ? (element)real_to_i32(number)                                           \
                          : (element)(number))

#define STORE_IF_TYPE(name, word, lane, element, size, kind)                                       \
    if (IS_TYPE(type, name))                                                                       \
        *(GLOBAL element *)address = REAL_TO(name, element, number);
INLINE void store_element(int type, GLOBAL char *address, real number){DEVICE_TYPES(STORE_IF_TYPE)}

INLINE int smaller(int a, int b)
{
    return a < b ? a : b;
}

INLINE int clamped(i64 number, int least, int most)
{
    return number < least ? least : number > most ? most : (int)number;
}

INLINE int rounded_up(int number, int multiple)
{
    return (number + multiple - 1) / multiple * multiple;
}
