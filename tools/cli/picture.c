#include "picture.h"

#include <math.h>

image_type picture_result_type(const task *job, image_type usual)
{
    image_type asked = (image_type)option_integer(job->args, OPTION_DTYPE);
    bool is_depth = (asked == IMAGE_UINT8 || asked == IMAGE_UINT16) &&
                    option_given(job->args, OPTION_RANGE) &&
                    image_format_of(job->output) == IMAGE_PNG;
    return asked && !is_depth ? asked : usual;
}

void picture_measure(value_range *seen, const double *values, size_t count)
{
    value_range range = *seen;
    for (size_t i = 0; i < count; i++) {
        double value = isfinite(values[i]) ? values[i] : 0;
        range.low = value < range.low ? value : range.low;
        range.high = value > range.high ? value : range.high;
    }
    *seen = range;
}

int64_t picture_count_nan(const void *values, image_type type, size_t count)
{
    int64_t found = 0;
    for (size_t i = 0; type == IMAGE_FLOAT32 && i < count; i++)
        found += isnan(((const float *)values)[i]) != 0;
    for (size_t i = 0; type == IMAGE_FLOAT64 && i < count; i++)
        found += isnan(((const double *)values)[i]) != 0;
    return found;
}

value_range picture_choose_range(const arguments *args, const char *path, value_range seen,
                                 value_sample *sample, bool is_signed)
{
    const double *given = option_numbers(args, OPTION_RANGE);
    double reach = fmax(-seen.low, seen.high);
    if (reach == 0)
        reach = 1;
    value_range range = {is_signed || seen.low < 0 ? -reach : 0, reach};
    if (asks_for_blur(args) && seen.low < 0)
        range = seen;
    if (picture_range_is_auto(args)) {
        double ends[2];
        sample_percentiles(sample, 1, 99, ends);
        reach = fmax(-ends[0], ends[1]);
        if (ends[0] < ends[1])
            range = is_signed ? (value_range){-reach, reach} : (value_range){ends[0], ends[1]};
    }
    if (picture_range_is_fixed(args))
        range = (value_range){given[0], given[1]};
    note("%s: black to white is the range %.9g,%.9g", path, range.low, range.high);
    return range;
}

void picture_shade(value_range range, double *values, size_t count, image_type type, void *shades)
{
    double white = type == IMAGE_UINT16 ? UINT16_MAX : UINT8_MAX;
    double half_width = range.high / 2 - range.low / 2; /* the whole width could overflow */
    for (size_t i = 0; i < count; i++)
        values[i] = (values[i] / 2 - range.low / 2) / half_width * white;
    image_convert(shades, type, values, IMAGE_FLOAT64, count);
}
