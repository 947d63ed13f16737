#include "description.h"

#include "io/header.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

image_info description_default(void)
{
    image_info info = {.channels = 1, .series = 1};
    for (int axis = 0; axis < IMAGE_MAX_AXES; axis++)
        info.spacing[axis] = 1;
    return info;
}

static bool check_geometry(const image_info *info)
{
    for (int axis = 0; axis < info->ndim; axis++)
        if (!isfinite(info->spacing[axis]) || info->spacing[axis] <= 0)
            return FAILURE("the spacing of axis %d is %g, and must be finite and positive", axis,
                           info->spacing[axis]);
    bool finite = isfinite(info->time_origin);
    for (int i = 0; i < 3; i++) {
        finite = finite && isfinite(info->placement.origin[i]);
        for (int j = 0; j < 3; j++)
            finite = finite && isfinite(info->placement.direction[i][j]);
    }
    return finite || FAILURE("the origin or a direction is not finite, or a direction is zero");
}

bool description_check(const image_info *info)
{
    if (info->ndim < 1 || info->ndim > IMAGE_MAX_AXES)
        return FAILURE("an image must have 1 to %d axes, not %d", IMAGE_MAX_AXES, info->ndim);
    int64_t room = MAX_ELEMENTS / (info->components ? info->components : 1);
    for (int axis = 0; axis <= info->ndim; axis++) {
        const int64_t size = axis < info->ndim ? info->shape[axis] : info->channels;
        if (size < 1)
            return FAILURE("the image is empty: axis %d has size %" PRId64, axis, size);
        if (size > room)
            return FAILURE("the shape is too large: the limit is 2^56 elements");
        room /= size;
    }
    return check_geometry(info);
}

void description_set_shape(image_info *info, int ndim, const int64_t *sizes)
{
    info->ndim = ndim;
    info->time_axes = ndim > 3 ? ndim - 3 : 0;
    for (int axis = 0; axis < ndim; axis++)
        info->shape[ndim - 1 - axis] = sizes[axis];
}

int description_spatial_axes(const image_info *info)
{
    return info->ndim - info->time_axes;
}

int64_t description_pixels(const image_info *info)
{
    int64_t pixels = 1;
    for (int axis = 0; axis < info->ndim; axis++)
        pixels *= info->shape[axis];
    return pixels;
}

int64_t image_elements(const image_info *info)
{
    return description_pixels(info) * info->channels;
}

bool description_pad(image_info *info, int spatial_axes)
{
    while (description_spatial_axes(info) < spatial_axes) {
        if (info->ndim == IMAGE_MAX_AXES)
            return FAILURE("this format would need more than %d axes", IMAGE_MAX_AXES);
        if (info->placement.dimensions)
            info->placement = placement_in(info, 3);
        for (int axis = info->ndim++; axis > info->time_axes; axis--) {
            info->shape[axis] = info->shape[axis - 1];
            info->spacing[axis] = info->spacing[axis - 1];
        }
        info->shape[info->time_axes] = 1;
        info->spacing[info->time_axes] = 1;
    }
    return true;
}

image_placement placement_identity(int dimensions)
{
    return (image_placement){.dimensions = dimensions,
                             .direction = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

static double length_of(const double vector[3])
{
    return hypot(hypot(vector[0], vector[1]), vector[2]);
}

double placement_set_direction(image_placement *placement, int axis, const double step[3])
{
    const double length = length_of(step);
    for (int i = 0; i < 3; i++)
        placement->direction[axis][i] = length > 0 ? step[i] / length : NAN;
    return length;
}

/* Points `axis` at right angles to the other two. */
static void complete_direction(image_placement *placement, int axis, const double a[3],
                               const double b[3])
{
    const double normal[3] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                              a[0] * b[1] - a[1] * b[0]};
    if (length_of(normal) > 0)
        placement_set_direction(placement, axis, normal);
}

image_placement placement_in(const image_info *info, int dimensions)
{
    const image_placement *given = &info->placement;
    image_placement placement = placement_identity(dimensions);
    if (!given->dimensions)
        return placement;
    placement.nifti_space = given->nifti_space;
    for (int i = 0; i < 3; i++)
        placement.origin[i] = i < dimensions ? given->origin[i] : 0;

    const int axes = description_spatial_axes(info) < 3 ? description_spatial_axes(info) : 3;
    for (int axis = 0; axis < axes; axis++)
        for (int i = dimensions; i < 3; i++)
            if (fabs(given->direction[axis][i]) > 1e-6)
                return placement;
    for (int axis = 0; axis < axes; axis++)
        memcpy(placement.direction[axis], given->direction[axis], sizeof given->direction[axis]);
    if (axes == 1 && dimensions > 1) {
        const double up[3] = {0, 0, 1};
        complete_direction(&placement, 1, up, placement.direction[0]);
    }
    if (axes < 3 && dimensions == 3) {
        /* A slice that came with its normal keeps it, and with it its handedness. */
        if (axes == 2 && length_of(given->direction[2]) > 0)
            memcpy(placement.direction[2], given->direction[2], sizeof given->direction[2]);
        else
            complete_direction(&placement, 2, placement.direction[0], placement.direction[1]);
    }
    return placement;
}

static bool differ(const double a[3], const double b[3])
{
    return fabs(a[0] - b[0]) + fabs(a[1] - b[1]) + fabs(a[2] - b[2]) > 1e-5;
}

bool placement_origin_differs(const image_info *info, const image_placement *other)
{
    return info->placement.dimensions && differ(info->placement.origin, other->origin);
}

bool placement_direction_differs(const image_info *info, const image_placement *other)
{
    for (int axis = 0; axis < 3 && axis < description_spatial_axes(info); axis++)
        if (info->placement.dimensions &&
            differ(info->placement.direction[axis], other->direction[axis]))
            return true;
    return false;
}

/* Spellings are separated by spaces, and the first is ours. A ? is a micro sign that was lost. */
static const struct unit {
    const char *spellings;
    double picometres; /* whole numbers, so that 2 um is exactly 2000 nm */
} units[] = {
    {"m meter meters metre metres", 1e12},
    {"cm centimeter centimeters centimetre centimetres", 1e10},
    {"mm millimeter millimeters millimetre millimetres", 1e9},
    {"um micron microns micrometer micrometers micrometre micrometres \xC2\xB5m \xCE\xBCm \xB5m "
     "\\u00B5m \\u03BCm ?m",
     1e6},
    {"nm nanometer nanometers nanometre nanometres", 1e3},
    {"angstrom \xC3\x85 \xE2\x84\xAB \xC5 \\u00C5 \\u212B", 100},
    {"pm", 1},
    {"inch in inches", 2.54e10},
    {"s sec second seconds", 0},
    {"ms msec millisecond milliseconds", 0},
    {"us usec microsecond microseconds \xC2\xB5s \xCE\xBCs \\u00B5s ?s", 0},
    {" pixel pixels ? ???", 0},
};

static const struct unit *find_unit(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        for (const char *at = units[i].spellings; *at;) {
            const size_t length = strcspn(at, " ");
            /* Case tells Mm from mm, but nothing in a whole word. */
            if (strlen(text) == length &&
                (length > 2 ? header_starts_with(at, text) : strncmp(at, text, length) == 0))
                return &units[i];
            at += length + (at[length] == ' ');
        }
    }
    return NULL;
}

void unit_set(char unit[IMAGE_UNIT_SIZE], const char *text)
{
    const struct unit *known = find_unit(text);
    const char *spelling = known ? known->spellings : text;
    const size_t length = known ? strcspn(spelling, " ") : strlen(text);
    size_t i = 0;
    for (; i < length && i < IMAGE_UNIT_SIZE - 1; i++) {
        const bool plain = isalnum((unsigned char)spelling[i]) || strchr(" /^-+.*()%", spelling[i]);
        unit[i] = (char)(plain ? spelling[i] : '_');
    }
    unit[i] = 0;
}

bool unit_convert(double *value, const char *text, const char *unit)
{
    char given[IMAGE_UNIT_SIZE];
    unit_set(given, text);
    if (!*given || !*unit || strcmp(given, unit) == 0)
        return true;
    const struct unit *from = find_unit(given);
    const struct unit *to = find_unit(unit);
    if (!from || !to || from->picometres == 0 || to->picometres == 0)
        return FAILURE("axes in the different units \"%s\" and \"%s\" are not supported", unit,
                       given);
    *value = *value * from->picometres / to->picometres;
    return true;
}
