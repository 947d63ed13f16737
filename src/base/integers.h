/* Integer arithmetic on sizes. */
#ifndef BASE_INTEGERS_H
#define BASE_INTEGERS_H

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* False on overflow. */
static inline bool checked_multiply(int64_t a, int64_t b, int64_t *product)
{
    return !__builtin_mul_overflow(a, b, product);
}

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t abs64(int64_t a)
{
    return a < 0 ? -a : a;
}

static inline int64_t divide_up(int64_t a, int64_t b)
{
    return a / b + (a % b > 0);
}

static inline int64_t round_up(int64_t a, int64_t multiple)
{
    return divide_up(a, multiple) * multiple;
}

#endif
