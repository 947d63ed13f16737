/* A correctly rounded a * b + c on x86-64 without the instruction, for MinGW, whose own fma()
 * rounds twice. The product is exact in a wider type. The sum is rounded to odd there, which keeps
 * enough of what it lost for the final rounding to be right. */
#ifndef BACKEND_HOST_EXACT_FMA_H
#define BACKEND_HOST_EXACT_FMA_H

#include <stdint.h>

#define DEFINE_EXACT_FMA(name, narrow, wide, wide_bits)                                            \
    static inline narrow name(narrow a, narrow b, narrow c)                                        \
    {                                                                                              \
        const wide product = (wide)a * b;                                                          \
        union {                                                                                    \
            wide number;                                                                           \
            wide_bits bits;                                                                        \
        } sum = {product + c};                                                                     \
        const wide part_of_c = sum.number - product;                                               \
        const wide lost = (product - (sum.number - part_of_c)) + (c - part_of_c);                  \
        if ((lost < 0 || lost > 0) && sum.bits % 2 == 0)                                           \
            sum.bits = (lost > 0) == (sum.number > 0) ? sum.bits + 1 : sum.bits - 1;               \
        return (narrow)sum.number;                                                                 \
    }

DEFINE_EXACT_FMA(exact_fma_32, float, double, uint64_t)
DEFINE_EXACT_FMA(exact_fma_64, double, __float128, __uint128_t)

#endif
