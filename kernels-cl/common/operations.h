/* What a point function is made of. */
#pragma once

/* Each has its name, operand count and meaning. A choice compares its first two operands, so every
 * value is a number. The exact ones give the same bits everywhere. */
#define BASIC_OPERATIONS(DO)                                                                       \
    DO(ADD, 2, (a + b))                                                                            \
    DO(SUBTRACT, 2, (a - b))                                                                       \
    DO(MULTIPLY, 2, (a * b))                                                                       \
    DO(FMA, 3, FUSED_MULTIPLY_ADD(a, b, c))                                                        \
    DO(WEIGH, 3, WEIGHED(a, b, c))
#define EXACT_OPERATIONS(DO)                                                                       \
    BASIC_OPERATIONS(DO)                                                                           \
    DO(DIVIDE, 2, (a / b))                                                                         \
    DO(INVERT, 1, RECIPROCAL(a)) /* of a normal number with a normal reciprocal, or of NaN */      \
    DO(NEGATE, 1, (-a))                                                                            \
    DO(ABS, 1, ABSOLUTE(a))                                                                        \
    DO(SQRT, 1, SQUARE_ROOT(a))                                                                    \
    DO(FLOOR, 1, floor(a))                                                                         \
    DO(POWER_OF_TWO, 1, power_of_two_within(a))                                                    \
    DO(EXP, 1, exponential(a))                                                                     \
    DO(IF_LESS, 4, (a < b ? c : d))                                                                \
    DO(IF_AT_MOST, 4, (a <= b ? c : d))                                                            \
    DO(IF_EQUAL, 4, (a == b ? c : d))
#define INEXACT_OPERATIONS(DO)                                                                     \
    DO(ATAN2, 2, atan2(a, b))                                                                      \
    DO(LOG, 1, log(a))                                                                             \
    DO(POW, 2, pow(a, b))                                                                          \
    DO(SIN, 1, sin(a))                                                                             \
    DO(COS, 1, cos(a))                                                                             \
    DO(TAN, 1, tan(a))                                                                             \
    DO(ASIN, 1, asin(a))                                                                           \
    DO(ACOS, 1, acos(a))                                                                           \
    DO(ATAN, 1, atan(a))                                                                           \
    DO(TANH, 1, tanh(a))
#define OPERATIONS(DO) EXACT_OPERATIONS(DO) INEXACT_OPERATIONS(DO)

/* Adds a term to a sum, but leaves out even a NaN if its weight is 0. A weight is the same at every
 * point. */
#define WEIGHED(weight, term, sum)                                                                 \
    ((weight) == (real)0 ? (sum) : FUSED_MULTIPLY_ADD(weight, term, sum))

#define OPERATION_NAME(name, operands, meaning) OP_##name,
typedef enum operation {
    OP_READ,     /* an input, at an offset */
    OP_SUM,      /* what an input's loop gives */
    OP_CONSTANT, /* a number that is part of the program */
    OP_SCALAR,   /* a number that is an argument */
    OP_TABLE,    /* a number in device memory */
    OP_PLACE,    /* PLACE_FIRST and PLACE_LAST on an axis */
    OPERATIONS(OPERATION_NAME) OPERATION_COUNT
} operation;

/* Where a point lies on an axis of the whole array: either, both or neither of these. */
enum { PLACE_FIRST = 1, PLACE_LAST = 2 };

/* How an output becomes one number for the whole array, if it does. */
enum { NO_REDUCTION, REDUCE_SUM, REDUCE_MINIMUM, REDUCE_MAXIMUM };

/* A loop is a weighted sum of an input, whose weights and length are data. Every kernel adds its
 * terms in the same order, each by one fused multiply-add, from 0. */
enum {
    NO_LOOP,
    /* Rows of weights that mirror about their centre. The outermost pair of points comes first. */
    LOOP_ROWS,
    /* Any taps, in the order of their list. Those of weight 0 are left out. */
    LOOP_TAPS
};

/* The sums of LOOP_ROWS, by what the points at one distance add. LOOP_TAPS has only the first. */
enum {
    SUM_EVEN,  /* ahead + behind; then the centre comes last */
    SUM_ODD,   /* ahead - behind */
    SUM_CURVE, /* ahead + behind - 2 centre */
    SUM_KINDS
};

/* Rounding errors grow with a sum's length, so a long one is made of runs, which are added up with
 * their errors. A run is this many taps, or the pairs down to a multiple of this distance. */
enum { RUN_TERMS = 128, LONGEST_SHORT_RADIUS = 2 * RUN_TERMS };
