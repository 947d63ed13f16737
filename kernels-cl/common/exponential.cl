/* Functions that work on a value's bits. A driver's own exp() differs from one device to the next,
 * so this one is made of exact operations. */
#pragma once

#if FLOAT64
#define WORD ulong
enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023, EXPONENTIAL_DEGREE = 13 };
#define LEAST_NORMAL 2.2250738585072014e-308
#define LOWEST_POWER (-746.0)
#define HIGHEST_POWER 710.0
#define LOG2_OF_E 1.4426950408889634
#define LN2_HEAD 0.6931471805599453
#define LN2_TAIL 2.3190468138462996e-17
#else
#define WORD uint
enum { FRACTION_BITS = 23, EXPONENT_BIAS = 127, EXPONENTIAL_DEGREE = 7 };
#define LEAST_NORMAL 1.17549435e-38F
#define LOWEST_POWER (-104.0F)
#define HIGHEST_POWER 89.0F
#define LOG2_OF_E 1.44269502F
#define LN2_HEAD 0.693147182F
#define LN2_TAIL (-1.90465421e-9F)
#endif

/* A sum this large has no bits left for a fraction, so adding it rounds to a whole number. That
 * number is then in the sum's last bits. */
#define ROUNDER ((real)((i64)3 << (FRACTION_BITS - 1)))

/* The largest that is not above the magnitude, of those that are normal and have a normal
 * reciprocal. It is NaN for a number that is not finite. */
INLINE value power_of_two_within(value number)
{
    const value least = LEAST_NORMAL;
    const value most = 1 / LEAST_NORMAL;
    const value power =
        VALUE_AS(REAL, VALUE_AS(WORD, number) << 1 >> (FRACTION_BITS + 1) << FRACTION_BITS);
    const value raised = power < least ? least : power;
    return raised < most ? raised : most + (raised - raised);
}

/* Within one unit in the last place. */
INLINE value exponential(value power)
{
    const value lowest = LOWEST_POWER;
    const value highest = HIGHEST_POWER;
    power = power < lowest ? lowest : power;
    power = power > highest ? highest : power;
    const value twos = FLOAT_FMA(power, (value)LOG2_OF_E, (value)ROUNDER) - ROUNDER;
    const value rest = FLOAT_FMA(-twos, (value)LN2_TAIL, FLOAT_FMA(-twos, (value)LN2_HEAD, power));

    i64 factorial = 1;
    UNROLL_FIXED
    for (int degree = 1; degree <= EXPONENTIAL_DEGREE; degree++)
        factorial *= degree;
    value series = (real)0;
    UNROLL_FIXED
    for (int done = 0; done <= EXPONENTIAL_DEGREE; done++) {
        series = FLOAT_FMA(series, rest, (value)(1 / (real)factorial));
        factorial /= LARGER(EXPONENTIAL_DEGREE - done, 1);
    }

    /* In two factors, since the result may be beyond the normal numbers. */
    const value biased = ROUNDER + EXPONENT_BIAS;
    const value first = FLOAT_FMA(twos, (value)(real)0.5F, biased);
    const value second = (twos - (first - biased)) + biased;
    return series * VALUE_AS(REAL, VALUE_AS(WORD, first) << FRACTION_BITS) *
           VALUE_AS(REAL, VALUE_AS(WORD, second) << FRACTION_BITS);
}
