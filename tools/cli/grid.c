#include "grid.h"

#include "cautions.h"

#include <math.h>

static const char *subject(const task *job)
{
    return job->input ? job->input : job->output;
}

static outcome choose_axes(const task *job, const image_info *info, grid *settled)
{
    const option_value *given = &job->args->options[OPTION_AXES];
    settled->count = given->text ? given->count : info->ndim - info->time_axes;
    if (settled->count > 3)
        return MISUSE("%s has %d axes; choose up to three with --axes", job->input, info->ndim);
    if (info->components && info->components != settled->count)
        return MISUSE("%s has %d components and %d axes; say with --axes which they belong to",
                      job->input, info->components, info->ndim);
    for (int i = 0; i < settled->count; i++) {
        int axis = given->text ? (int)given->numbers[i] : info->time_axes + i;
        if (axis >= info->ndim)
            return MISUSE("--axes: %s has no axis %d; its last is %d%s", job->input, axis,
                          info->ndim - 1, info->channels > 1 ? ", and channels are a batch" : "");
        settled->axes[i] = axis;
        settled->mask |= STENCL_AXIS(axis);
    }
    return DONE;
}

/* Gives `count` values from a list of that many, or of one. An absent option gives zeros. */
static outcome spread(const task *job, option_id option, int count, double *values)
{
    const option_value *list = &job->args->options[option];
    if (list->count > 1 && list->count != count)
        return MISUSE("--%s has %d values, for %d ax%cs of %s", option_table[option].name,
                      list->count, count, count == 1 ? 'i' : 'e', subject(job));
    for (int i = 0; i < count; i++)
        values[i] = list->numbers[list->count > 1 ? i : 0];
    return DONE;
}

outcome grid_apply_spacing(const task *job, image_info *info)
{
    int count = job->args->options[OPTION_SPACING].count;
    int first = count == info->ndim ? 0 : info->time_axes;
    return count ? spread(job, OPTION_SPACING, info->ndim - first, info->spacing + first) : DONE;
}

/* --spacing may describe the whole image, as info prints it, even where --axes takes a part. */
static outcome settle_spacing(const task *job, image_info *info, grid *settled)
{
    int count = job->args->options[OPTION_SPACING].count;
    bool whole = count == info->ndim || count == info->ndim - info->time_axes;
    if (count == 0 || (whole && count > settled->count)) {
        outcome result = grid_apply_spacing(job, info);
        for (int i = 0; i < settled->count; i++)
            settled->spacing[i] = info->spacing[settled->axes[i]];
        return result;
    }
    outcome result = spread(job, OPTION_SPACING, settled->count, settled->spacing);
    for (int i = 0; i < settled->count; i++)
        info->spacing[settled->axes[i]] = settled->spacing[i];
    return result;
}

outcome grid_settle(const task *job, image_info *info, grid *settled)
{
    *settled = (grid){0};
    double borders[3] = {0};
    double orders[3] = {0};
    outcome result = choose_axes(job, info, settled);
    if (result == DONE)
        result = settle_spacing(job, info, settled);
    if (result == DONE)
        result = spread(job, OPTION_SIGMA, settled->count, settled->sigmas);
    if (result == DONE)
        result = spread(job, OPTION_RHO, settled->count, settled->rhos);
    if (result == DONE)
        result = spread(job, OPTION_BORDER, settled->count, borders);
    if (result == DONE)
        result = spread(job, OPTION_ORDER, settled->count, orders);
    for (int i = 0; i < 3; i++) {
        settled->borders[i] = (stencl_border)borders[i];
        settled->orders[i] = (int32_t)orders[i];
    }
    for (int axis = 0; axis < info->ndim; axis++)
        info->spacing[axis] = fabs(info->spacing[axis]);
    if (result == DONE)
        caution_about_grid(job, info, settled);
    return result;
}

outcome grid_array(const task *job, const image_info *info, stencl_array *array)
{
    int64_t shape[IMAGE_MAX_AXES + 2];
    int ndim = 0;
    if (info->components)
        shape[ndim++] = info->components;
    for (int axis = 0; axis < info->ndim; axis++)
        shape[ndim++] = info->shape[axis];
    if (info->channels > 1)
        shape[ndim++] = info->channels;
    *array = stencl_host_array(NULL, (stencl_dtype)info->type, ndim, shape);
    if (ndim > STENCL_MAX_DIMS)
        return FAIL("%s: with channels and components this has %d axes, and the limit is %d",
                    subject(job), ndim, STENCL_MAX_DIMS);
    return DONE;
}
