/* The descriptions of ImageJ and of Python's tifffile. */
#include "tiff_stack.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void add_axis(tiff_stack *stack, image_info *info, int64_t size, int64_t stride)
{
    stack->strides[info->ndim] = stride;
    info->shape[info->ndim++] = size;
}

bool tiff_stack_arrange(tiff_stack *stack, const char *letters, const int64_t *sizes,
                        image_info *info)
{
    const int count = (int)strlen(letters);
    int64_t strides[IMAGE_MAX_AXES];
    int z = -1;
    stack->planes = stack->channels = 1;
    for (int i = 0; i < count; i++) {
        if (sizes[i] < 1 || sizes[i] > TIFF_MAX_PLANES / stack->planes)
            return FAILURE("the description claims more planes than the limit of %" PRId64,
                           TIFF_MAX_PLANES);
        strides[i] = stack->planes;
        stack->planes *= sizes[i];
    }
    for (int i = count - 1; i >= 0; i--) {
        if (sizes[i] == 1)
            continue;
        if (letters[i] == 'C' && stack->channels == 1) {
            stack->channels = sizes[i];
            stack->channel_stride = strides[i];
        } else if (letters[i] == 'Z' && z < 0) {
            z = i;
        } else {
            add_axis(stack, info, sizes[i], strides[i]);
        }
    }
    info->time_axes = info->ndim;
    if (z >= 0)
        add_axis(stack, info, sizes[z], strides[z]);
    add_axis(stack, info, stack->format.height, 0);
    add_axis(stack, info, stack->format.width, 0);
    return true;
}

bool tiff_stack_set_spacing(image_info *info, int axis, double size, const char *unit)
{
    if (axis >= description_spatial_axes(info) || size == 0)
        return true;
    if (unit && !*info->unit)
        unit_set(info->unit, unit);
    info->spacing[info->ndim - 1 - axis] = fabs(size);
    return !unit || unit_convert(&info->spacing[info->ndim - 1 - axis], unit, info->unit);
}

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

static bool arrange_imagej(tiff_stack *stack, char **values, image_info *info)
{
    int64_t counts[] = {[IMAGES] = stack->pages, [CHANNELS] = 1, [SLICES] = 1, [FRAMES] = 1};
    for (int key = IMAGES; key <= FRAMES; key++)
        if (!header_integers(header_word_for(imagej_keys, key), values[key], &counts[key], 1, 1))
            return false;
    if (values[ORDER] && !header_equals(values[ORDER], "czt"))
        return FAILURE("ImageJ's order=%.20s is not supported", values[ORDER]);
    const int64_t per_frame = counts[IMAGES] / counts[FRAMES];
    if (counts[CHANNELS] == stack->format.samples && per_frame == counts[SLICES])
        counts[CHANNELS] = 1; /* they are the samples of each page */
    if (!values[SLICES] && per_frame >= counts[CHANNELS])
        counts[SLICES] = per_frame / counts[CHANNELS];
    if (!tiff_stack_arrange(stack, "CZT", counts + CHANNELS, info))
        return false;
    return stack->planes == counts[IMAGES] ||
           FAILURE("ImageJ's channels, slices and frames make %" PRId64
                   " images, but there are %" PRId64,
                   stack->planes, counts[IMAGES]);
}

static bool parse_imagej_geometry(const tiff_stack *stack, char **values, image_info *info)
{
    double numbers[KEY_COUNT] = {0};
    for (int key = X_ORIGIN; key <= INTERVAL; key++)
        if (!header_numbers(header_word_for(imagej_keys, key), values[key], &numbers[key], 1))
            return false;
    const double sizes[] = {stack->pixel_size[0], stack->pixel_size[1], numbers[Z_SPACING]};
    for (int axis = 0; axis < 3; axis++) {
        const char *unit = values[X_UNIT + axis] ? values[X_UNIT + axis] : values[X_UNIT];
        /* Dots per inch, which ImageJ keeps from the photograph that it opened. */
        if (axis < 2 && stack->in_inches && (!unit || header_starts_with(unit, "inch")))
            continue;
        if (!tiff_stack_set_spacing(info, axis, sizes[axis], unit))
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

static bool parse_imagej(tiff_stack *stack, char *text, image_info *info)
{
    char *values[KEY_COUNT] = {0};
    for (char *line = text; *line;) {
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
    stack->palette_is_for_display = true;
    return arrange_imagej(stack, values, info) && parse_imagej_geometry(stack, values, info);
}

/* The axes of pages are those at the start of {"shape": [...], "axes": "..."} whose sizes make
 * up the number of planes. Gives false where the description does not fit the pages. */
static bool find_shape(const tiff_stack *stack, char *json, char *letters, int64_t *sizes)
{
    enum { MAX_PAGE_AXES = IMAGE_MAX_AXES - 2 };
    const char *axes = strstr(json, "\"axes\": \"");
    const char *names = axes ? axes + strlen("\"axes\": \"") : "";
    int64_t shape[IMAGE_MAX_AXES + 1];
    int count = 0;
    int64_t elements = 1;
    for (char *at = strchr(json, '['); at && *at && *at != ']'; count++) {
        const int64_t size = strtoll(at + 1, &at, 10);
        if (count == (int)COUNT_OF(shape) || size < 1 || size > MAX_ELEMENTS / elements)
            return false;
        elements *= shape[count] = size;
    }
    int64_t planes = elements / stack->format.width / stack->format.height / stack->format.samples;
    if (planes < 1 || (planes != stack->pages && !strstr(json, "\"truncated\": true")))
        return false;
    int leading = 0;
    for (; planes > 1; planes /= shape[leading++])
        if (leading == count || leading == MAX_PAGE_AXES || planes % shape[leading])
            return false;

    const bool named = strcspn(names, "\"") == (size_t)count;
    bool has_z = named && memchr(names, 'Z', (size_t)leading);
    for (int i = 0; i < leading; i++) {
        sizes[i] = shape[leading - 1 - i];
        letters[i] = (char)(named ? toupper((unsigned char)names[leading - 1 - i]) : '?');
        if (!has_z && sizes[i] > 1 && !strchr("CT", letters[i])) {
            letters[i] = 'Z';
            has_z = true;
        }
    }
    letters[leading] = 0;
    return true;
}

bool tiff_stack_parse(tiff_stack *stack, char *description, image_info *info)
{
    if (header_starts_with(description, "ImageJ=") || header_starts_with(description, "SCIFIO="))
        return parse_imagej(stack, description, info);
    if (strstr(description, "<OME") || strstr(description, ":OME "))
        return tiff_ome_parse(stack, description, info);
    char letters[IMAGE_MAX_AXES];
    int64_t sizes[IMAGE_MAX_AXES] = {0};
    if (header_starts_with(description, "{\"shape\"") &&
        find_shape(stack, description, letters, sizes))
        return tiff_stack_arrange(stack, letters, sizes, info);
    sizes[0] = stack->pages;
    return tiff_stack_arrange(stack, "Z", sizes, info);
}
