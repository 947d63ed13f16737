/* A function for each operation, on `value`: a vector in the compiled row kernel, else a number. */
#pragma once

#include "common/elements.cl"

#if defined(LANES) && !defined(HOST)
typedef VECTOR(REAL) value;
#define VALUE_AS(element, from) REINTERPRET(VECTOR(element), from)
#define LOAD_VALUE(address) LOAD_VECTOR(REAL, address)
#else
typedef real value;
#define VALUE_AS REINTERPRET
#define LOAD_VALUE(address) (*(address))
#endif

#ifndef INT16
#include "common/exponential.cl"
#endif

#if defined(APPROXIMATE_RSQRT) && !FLOAT64
/* NVIDIA's own correctly rounded root takes the same Newton step, but it branches, which splits the
 * unrolled block, and it is slow at 0, where an image is flat. */
INLINE float root_without_branches(float square)
{
    const bool is_tiny = square < FLOAT_FROM_BITS(0x0d800000U); /* 2^-100 */
    const float scaled = is_tiny ? square * 18446744073709551616.0f : square;
    const float inverse = APPROXIMATE_RSQRT(scaled);
    const float rough = scaled * inverse;
    const float root = fma(fma(-rough, rough, scaled), 0.5f * inverse, rough);
    return square == 0 || square == FLOAT_FROM_BITS(0x7f800000U) ? square
           : is_tiny                                             ? root * (1 / 4294967296.0f)
                                                                 : root;
}
#define SQUARE_ROOT root_without_branches

/* The same goes for its reciprocal, whose branch is for numbers that never come here. */
INLINE float reciprocal_without_branches(float number)
{
    const float rough = approximate_reciprocal(number);
    return fma(rough, fma(-number, rough, 1.0f), rough);
}
#define RECIPROCAL reciprocal_without_branches
#else
#define RECIPROCAL(number) ((real)1 / (number))
#define SQUARE_ROOT sqrt
#endif
#define ABSOLUTE fabs

#define OPERANDS_1 value a
#define OPERANDS_2 value a, value b
#define OPERANDS_3 value a, value b, value c
#define OPERANDS_4 value a, value b, value c, value d
#define DEFINE_OPERATION(name, operands, meaning)                                                  \
    INLINE value op_##name(OPERANDS_##operands)                                                    \
    {                                                                                              \
        return (value)(meaning);                                                                   \
    }

#ifdef INT16
#define DEFINED_OPERATIONS BASIC_OPERATIONS
#else
#define DEFINED_OPERATIONS OPERATIONS
#endif
DEFINED_OPERATIONS(DEFINE_OPERATION)

#ifdef INT16
#define fit_to_type(type, number) (number) /* it is chosen only where all results fit */
#else
/* Makes a result fit an integer type: rounded half to even and saturated, with 0 for NaN. */
INLINE value fit_to_type(int type, value number)
{
    const value least = (real)type_least(type);
    const value most = (real)type_most(type);
    number = op_IF_EQUAL(number, number, number, (real)0);
    number = op_IF_LESS(least, number, number, least);
    number = op_IF_LESS(number, most, number, most);
    if (type_is_wide(type) && !FLOAT64)
        return rint(number);
    return (number + ROUNDER) - ROUNDER;
}
#endif
