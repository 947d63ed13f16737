/* The images of a file that has tifffile's descriptions, or none. Each array that it describes is
 * one. The other pages make a stack for each size and type, also where each is described as a
 * picture: that is how a loop writes slices. */
#include "tiff_shape.h"
#include "tiff_stack.h"

#include <inttypes.h>
#include <stdlib.h>

/* Gives the page after the array that starts at `first`, or `first` if its pages are not there. */
static int64_t end_of_array(const tiff_set *set, int64_t first)
{
    const tiff_page *start = &set->pages[first];
    int64_t found = 1;
    int64_t page = first + 1;
    if (start->array_pages > set->page_count - first)
        return first;
    for (; page < set->page_count && found != start->array_pages; page++) {
        const tiff_page *next = &set->pages[page];
        if (next->minor)
            continue;
        if (next->format != start->format || (!start->array_pages && next->array_pages))
            break;
        found++;
    }
    return !start->array_pages || found == start->array_pages ? page : first;
}

/* `series_of_format` holds 1 more than the series of the format's loose pages, or 0. */
static bool choose_pages(tiff_stack *stack, int64_t *series_of_format, bool *is_array)
{
    const tiff_set *set = &stack->set;
    const int64_t wanted = stack->reader->request.series;
    int64_t count = 0;
    for (int64_t page = 0, end = 0, series = 0; page < set->page_count; page++) {
        const tiff_page *own = &set->pages[page];
        if (own->minor)
            continue;
        if (page >= end && own->starts_array && (end = end_of_array(set, page)) > page) {
            series = count++;
            *is_array = *is_array || series == wanted;
        } else if (page >= end) {
            if (!series_of_format[own->format])
                series_of_format[own->format] = ++count;
            series = series_of_format[own->format] - 1;
        }
        if (series == wanted && !tiff_stack_add_page(stack, page))
            return false;
    }
    return tiff_stack_count_series(stack, count, wanted) && tiff_stack_settle_format(stack);
}

static bool arrange_by_letters(tiff_stack *stack, const tiff_shape *shape)
{
    const tiff_format *format = &stack->format;
    image_reader *reader = stack->reader;
    int samples = -1; /* their axis */
    stack->planes = 1;
    for (int i = 0; i < shape->count; i++) {
        const char name = tiff_shape_name(shape, i);
        if (shape->sizes[i] > 1 || name == 'y' || name == 'x')
            axes_add(&reader->axes, name, shape->sizes[i]);
        if (i < shape->leading)
            stack->planes *= shape->sizes[i];
        else if (shape->sizes[i] > 1 && (samples < 0 || !format->planar))
            samples = i;
    }
    if (format->palette)
        axes_add(&reader->axes, 'c', 3);
    if (!axes_describe(&reader->axes, &reader->info))
        return false;
    stack->samples_are_channels = format->palette
                                      ? reader->info.channels == 3
                                      : reader->info.channels == format->samples && samples >= 0 &&
                                            tiff_shape_name(shape, samples) == 'c';
    return true;
}

/* tifffile stores any array whose third axis from the end has 3 or 4 as planes of colour. */
static void note_ambiguous_colour(const tiff_stack *stack)
{
    image_reader *reader = stack->reader;
    if (!stack->format.planar || !stack->format.rgb || reader->request.axis_names)
        return;
    reader_note(reader,
                "its axis of %d is read as colours, which is also how tifffile stores %d slices; "
                "if they are slices, give --axis-names %.*szyx",
                stack->format.samples, stack->format.samples, reader->axes.count - 3, "tttttt");
}

static bool arrange(tiff_stack *stack, tiff_shape *shape, bool is_array)
{
    image_reader *reader = stack->reader;
    if (shape->given && (!shape->fits || (tiff_shape_is_stack(shape) && !is_array)) &&
        !reader->request.axis_names)
        reader_note(reader, "its description does not fit its pages, which are read as a plain "
                            "stack; --axis-names says what they are");
    if (!is_array && (!shape->fits || tiff_shape_is_stack(shape) || stack->page_count > 1))
        return tiff_stack_arrange(stack, "z", &stack->page_count);
    if (!shape->planes)
        shape->sizes[0] = stack->page_count;
    if (*shape->letters)
        return arrange_by_letters(stack, shape);
    char names[MAX_STORED_AXES] = "";
    for (int i = 0; i < shape->leading; i++)
        names[i] = tiff_shape_name(shape, i);
    if (!tiff_stack_arrange(stack, names, shape->sizes))
        return false;
    note_ambiguous_colour(stack);
    return true;
}

bool tiff_series_open(tiff_stack *stack)
{
    int64_t *series_of_format = allocate_or_fail((size_t)stack->set.format_count * sizeof(int64_t));
    bool is_array = false;
    tiff_tags tags = {0};
    tiff_shape shape;
    const bool chosen = series_of_format && choose_pages(stack, series_of_format, &is_array) &&
                        tiff_set_load_tags(&stack->set, stack->pages[0], &tags) &&
                        tiff_shape_read(&tags, &stack->format, &shape);
    free(tags.entries);
    free(series_of_format);
    return chosen && arrange(stack, &shape, is_array);
}
