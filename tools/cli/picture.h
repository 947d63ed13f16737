/* How values become shades of grey. */
#ifndef CLI_PICTURE_H
#define CLI_PICTURE_H

#include "commands.h"
#include "percentiles.h"

/* What black and white stand for, or the least and the greatest value seen. */
typedef struct value_range {
    double low;
    double high;
} value_range;

/* The type in which to make a result: --dtype, or else `usual`. But for a PNG with --range, --dtype
 * is only the depth of the picture, which is drawn from unrounded values. */
image_type picture_result_type(const task *job, image_type usual);

/* Widens `seen`, which starts as zeros, to hold the finite values. */
void picture_measure(value_range *seen, const double *values, size_t count);

int64_t picture_count_nan(const void *values, image_type type, size_t count);

static inline bool picture_range_is_auto(const arguments *args)
{
    return option_is(args, OPTION_RANGE, "auto");
}

static inline bool picture_range_is_fixed(const arguments *args)
{
    return option_given(args, OPTION_RANGE) && !picture_range_is_auto(args);
}

/* --range if given, where auto takes the percentiles of `sample` unless they are equal. Else 0 to
 * the maximum, or a range with 0 in its middle where the result is signed by nature or has a value
 * below 0. A blur with such values takes all of `seen`. Prints the choice. */
value_range picture_choose_range(const arguments *args, const char *path, value_range seen,
                                 value_sample *sample, bool is_signed);

/* Writes `values`, which it overwrites, into `shades` of type uint8 or uint16. NaN is black. */
void picture_shade(value_range range, double *values, size_t count, image_type type, void *shades);

#endif
