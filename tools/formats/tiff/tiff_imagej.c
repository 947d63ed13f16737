/* The description of ImageJ: lines of "key=value". */
#include "tiff_stack.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    IMAGES,
    CHANNELS,
    SLICES,
    FRAMES,
    X_UNIT,
    Y_UNIT,
    Z_UNIT,
    X_ORIGIN,
    Y_ORIGIN,
    Z_ORIGIN,
    Z_SPACING,
    INTERVAL,
    TIME_UNIT,
    ORDER,
    KEY_COUNT
};

static const header_word imagej_keys[] = {
    {"images", IMAGES},    {"channels", CHANNELS}, {"slices", SLICES},
    {"frames", FRAMES},    {"unit", X_UNIT},       {"yunit", Y_UNIT},
    {"zunit", Z_UNIT},     {"xorigin", X_ORIGIN},  {"yorigin", Y_ORIGIN},
    {"zorigin", Z_ORIGIN}, {"spacing", Z_SPACING}, {"finterval", INTERVAL},
    {"tunit", TIME_UNIT},  {"order", ORDER},       {NULL, 0},
};

static bool arrange(tiff_stack *stack, char **values)
{
    int64_t counts[] = {[IMAGES] = stack->page_count, [CHANNELS] = 1, [SLICES] = 1, [FRAMES] = 1};
    for (int key = IMAGES; key <= FRAMES; key++)
        if (!header_integers(header_word_for(imagej_keys, key), values[key], &counts[key], 1, 1))
            return false;
    const char *order = values[ORDER] ? values[ORDER] : "czt"; /* the fastest first */
    if (strlen(order) != 3 || !strpbrk(order, "cC") || !strpbrk(order, "zZ") ||
        !strpbrk(order, "tT"))
        return FAILURE("ImageJ's order=%.20s is not supported", order);
    const int64_t per_frame = counts[IMAGES] / counts[FRAMES];
    if (counts[CHANNELS] == stack->format.samples && per_frame == counts[SLICES])
        counts[CHANNELS] = 1; /* they are the samples of each page */
    if (!values[SLICES] && per_frame >= counts[CHANNELS])
        counts[SLICES] = per_frame / counts[CHANNELS];
    char names[4] = "";
    int64_t sizes[3];
    for (int i = 0; i < 3; i++) {
        names[i] = (char)tolower((unsigned char)order[2 - i]);
        sizes[i] = counts[names[i] == 'c' ? CHANNELS : names[i] == 'z' ? SLICES : FRAMES];
    }
    if (!tiff_stack_arrange(stack, names, sizes))
        return false;
    return stack->planes == counts[IMAGES] ||
           FAILURE("ImageJ's channels, slices and frames make %" PRId64
                   " images, but there are %" PRId64,
                   stack->planes, counts[IMAGES]);
}

static bool parse_geometry(tiff_stack *stack, char **values)
{
    image_info *info = &stack->reader->info;
    double numbers[KEY_COUNT] = {0};
    for (int key = X_ORIGIN; key <= INTERVAL; key++)
        if (!header_numbers(header_word_for(imagej_keys, key), values[key], &numbers[key], 1))
            return false;
    double sizes[] = {0, 0, numbers[Z_SPACING]};
    uint32_t tag_unit;
    if (!tiff_stack_resolution(stack, sizes, &tag_unit))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        const char *unit = values[X_UNIT + axis] ? values[X_UNIT + axis] : values[X_UNIT];
        /* Dots per inch, which ImageJ keeps from the photograph that it opened. */
        const bool printed =
            tag_unit == RESUNIT_INCH && (!unit || header_starts_with(unit, "inch"));
        if (axis < 2 && (printed || (tag_unit == RESUNIT_CENTIMETER && !unit)))
            continue;
        if (!tiff_stack_set_spacing(stack, axis, sizes[axis], unit))
            return false;
    }
    if (values[X_ORIGIN] || values[Y_ORIGIN] || values[Z_ORIGIN]) {
        /* ImageJ gives the index of the world's zero. */
        info->placement = placement_identity(description_spatial_axes(info));
        for (int axis = 0; axis < info->placement.dimensions; axis++)
            info->placement.origin[axis] =
                0 - numbers[X_ORIGIN + axis] * info->spacing[info->ndim - 1 - axis];
    }
    if (info->time_axes && numbers[INTERVAL] > 0) {
        info->spacing[0] = numbers[INTERVAL];
        unit_set(info->time_unit, values[TIME_UNIT] ? values[TIME_UNIT] : "s");
    }
    return true;
}

bool tiff_imagej_open(tiff_stack *stack, char *description)
{
    char *values[KEY_COUNT] = {0};
    for (char *line = description; *line;) {
        char *end = line + strcspn(line, "\r\n");
        char *next = end + (*end != 0);
        *end = 0;
        char *equals = strchr(line, '=');
        if (equals) {
            *equals = 0;
            if (!header_keep(imagej_keys, values, line, header_trim(equals + 1)))
                return false;
        }
        line = next;
    }
    for (int64_t page = 0; page < stack->set.page_count; page++)
        if (!stack->set.pages[page].minor && !tiff_stack_add_page(stack, page))
            return false;
    if (!tiff_stack_settle_format(stack))
        return false;
    stack->format.palette = false; /* it is for display */
    return arrange(stack, values) && parse_geometry(stack, values);
}
