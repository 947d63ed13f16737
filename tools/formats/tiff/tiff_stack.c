#include "tiff_stack.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

bool tiff_stack_add_page(tiff_stack *stack, int64_t page)
{
    if (!grow_or_fail(&stack->pages, (size_t)stack->page_count, sizeof *stack->pages))
        return false;
    stack->pages[stack->page_count++] = (int32_t)page;
    return true;
}

bool tiff_stack_settle_format(tiff_stack *stack)
{
    const tiff_page *pages = stack->set.pages;
    const uint16_t format = pages[stack->pages[0]].format;
    stack->format = stack->set.formats[format];
    for (int64_t i = 1; i < stack->page_count; i++)
        if (pages[stack->pages[i]].format != format)
            return FAILURE("plane %" PRId64 ", in %s, differs from the first in size or type",
                           i + 1, stack->set.paths.names[pages[stack->pages[i]].file]);
    return true;
}

bool tiff_stack_arrange(tiff_stack *stack, const char *names, const int64_t *sizes)
{
    const tiff_format *format = &stack->format;
    stored_axes *axes = &stack->reader->axes;
    stack->planes = 1;
    stack->samples_are_channels = true;
    for (size_t i = 0; names[i]; i++) {
        if (sizes[i] > TIFF_MAX_PLANES / stack->planes)
            return FAILURE("the description claims more planes than the limit of %" PRId64,
                           TIFF_MAX_PLANES);
        if (sizes[i] == 1)
            continue;
        if (axes->count == IMAGE_MAX_AXES - 2)
            return FAILURE("there are more axes than the limit of %d", IMAGE_MAX_AXES);
        stack->planes *= sizes[i];
        stack->samples_are_channels = stack->samples_are_channels && names[i] != 'c';
        axes_add(axes, names[i], sizes[i]);
    }
    if (format->planar)
        axes_add(axes, 'c', format->samples);
    axes_add(axes, 'y', format->height);
    axes_add(axes, 'x', format->width);
    if (format->palette || (!format->planar && format->samples > 1))
        axes_add(axes, 'c', format->palette ? 3 : format->samples);
    return axes_describe(axes, &stack->reader->info);
}

bool tiff_stack_set_spacing(tiff_stack *stack, int axis, double size, const char *unit)
{
    image_info *info = &stack->reader->info;
    if (axis >= description_spatial_axes(info) || size == 0)
        return true;
    if (unit && !*info->unit)
        unit_set(info->unit, unit);
    stack->has_spacing = stack->has_spacing || axis < 2;
    info->spacing[info->ndim - 1 - axis] = fabs(size);
    return !unit || unit_convert(&info->spacing[info->ndim - 1 - axis], unit, info->unit);
}

bool tiff_stack_count_series(tiff_stack *stack, int64_t count, int64_t taken)
{
    image_reader *reader = stack->reader;
    if (count > 1 && !reader->request.series_chosen)
        reader_note(reader,
                    "it has %" PRId64 " images, and number %" PRId64
                    " is read; --series chooses one, from 0",
                    count, taken);
    return reader_count_series(reader, count);
}

bool tiff_stack_resolution(tiff_stack *stack, double sizes[2], uint32_t *unit)
{
    tiff_tags tags;
    *unit = RESUNIT_NONE;
    const bool read = tiff_set_load_tags(&stack->set, stack->pages[0], &tags) &&
                      tiff_tags_reciprocal(&tags, TIFFTAG_XRESOLUTION, &sizes[0]) &&
                      tiff_tags_reciprocal(&tags, TIFFTAG_YRESOLUTION, &sizes[1]) &&
                      tiff_tags_integer(&tags, TIFFTAG_RESOLUTIONUNIT, unit);
    free(tags.entries);
    return read;
}
