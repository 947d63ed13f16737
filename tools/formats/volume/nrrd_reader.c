#include "late_lines.h"
#include "nrrd_fields.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define MAX_FILE_AXES MAX_STORED_AXES

typedef enum axis_role { ROLE_SPACE, ROLE_TIME, ROLE_CHANNELS, ROLE_RGB, ROLE_RGBA } axis_role;

typedef struct file_axis {
    int64_t size;
    axis_role role;
    const char *kind;
    bool has_step;
    double step[IMAGE_MAX_AXES];
    double spacing, min; /* NaN if unknown */
    const char *unit;
} file_axis;

typedef struct nrrd_header {
    image_reader *reader;
    char *values[KEY_COUNT];
    int count;
    file_axis axes[MAX_FILE_AXES];
    int space_dimension;
    double to_lps[3];
    /* The axes of space and then of time, fastest first. */
    const file_axis *kept[MAX_FILE_AXES];
} nrrd_header;

/* Teem takes the words of a name with hyphens, with spaces, or with nothing between them. */
static int meaning_of(const header_word *table, const char *name)
{
    char words[64];
    (void)snprintf(words, sizeof words, "%s", name);
    for (char *hyphen = strchr(words, '-'); hyphen; hyphen = strchr(hyphen, '-'))
        *hyphen = ' ';
    return header_meaning(table, words, -1);
}

static bool parse_space(nrrd_header *header)
{
    enum { FLIP_X = 1, FLIP_Y = 2, RAS = FLIP_X | FLIP_Y, TIMED = 8, FLAT = 16 };
    static const header_word spaces[] = {
        {"left posterior superior", 0},
        {"LPS", 0},
        {"left anterior superior", FLIP_Y},
        {"LAS", FLIP_Y},
        {"right anterior superior", RAS},
        {"RAS", RAS},
        {"scanner xyz", 0},
        {"3D right handed", 0},
        {"3D left handed", 0},
        {"left posterior superior time", TIMED},
        {"LPST", TIMED},
        {"left anterior superior time", FLIP_Y | TIMED},
        {"LAST", FLIP_Y | TIMED},
        {"right anterior superior time", RAS | TIMED},
        {"RAST", RAS | TIMED},
        {"scanner xyz time", TIMED},
        {"scanner xyzt", TIMED},
        {"3D right handed time", TIMED},
        {"3D left handed time", TIMED},
        {"right up", FLAT},
        {"right down", FLAT},
        {NULL, 0},
    };
    const char *space = header->values[SPACE];
    int64_t dimension = 0;
    int flips = 0;
    if (space) {
        flips = meaning_of(spaces, space);
        if (flips < 0)
            return FAILURE("the space %.40s is not supported", space);
        dimension = flips & FLAT ? 2 : flips & TIMED ? 4 : 3;
    } else if (!header_integers("space dimension", header->values[SPACE_DIMENSION], &dimension, 1,
                                1)) {
        return false;
    } else if (!dimension && header->values[DIRECTIONS]) {
        /* Against the rules, but common, and the vectors leave no doubt. */
        for (const char *at = header->values[DIRECTIONS]; *at && *at != ')'; at++)
            dimension += *at == ',' || *at == '(';
    }
    if (dimension > IMAGE_MAX_AXES)
        return FAILURE("space dimension is %" PRId64 ", and the limit is %d", dimension,
                       IMAGE_MAX_AXES);
    header->space_dimension = (int)dimension;
    for (int i = 0; i < 3; i++)
        header->to_lps[i] = flips >> i & 1 ? -1 : 1;
    return true;
}

/* Takes "(x,y,z)" or "none" off the text. A vector of NaN is none too. */
static bool next_vector(const nrrd_header *header, int key, char **text, double *vector,
                        bool *given)
{
    char *start = header_trim(*text);
    *given = !header_starts_with(start, "none");
    if (!*given) {
        *text = start + strlen("none");
        return true;
    }
    char *end = strchr(start, ')');
    if (*start != '(' || !end)
        return FAILURE("%s needs a vector such as (1,0,0) or none, where it has \"%.40s\"",
                       header_word_for(nrrd_keys, key), start);
    *end = 0;
    *text = end + 1;
    for (char *comma = strchr(start, ','); comma; comma = strchr(comma, ','))
        *comma = ' ';
    if (!header_numbers(key == DIRECTIONS ? "each of the space directions"
                                          : header_word_for(nrrd_keys, key),
                        start + 1, vector, header->space_dimension))
        return false;
    *given = !isnan(vector[0]);
    for (int i = 0; i < 3; i++)
        vector[i] = *given ? vector[i] * header->to_lps[i] : 0;
    return true;
}

/* The kinds that ITK or Slicer treat in a way of their own, as an output spells them. */
static const char *const measured_kinds[] = {
    "vector",
    "covariant-vector",
    "list",
    "point",
    "normal",
    "3-vector",
    "3-gradient",
    "3-normal",
    "3D-symmetric-matrix",
    "3D-masked-symmetric-matrix",
    "3D-matrix",
    "3D-masked-matrix",
};

static void parse_kind(const nrrd_header *header, const char *kind, file_axis *axis)
{
    static const header_word kinds[] = {{"domain", ROLE_SPACE},
                                        {"space", ROLE_SPACE},
                                        {"none", ROLE_SPACE},
                                        {"???", ROLE_SPACE},
                                        {"time", ROLE_TIME},
                                        {"RGB color", ROLE_RGB},
                                        {"RGB", ROLE_RGB},
                                        {"3 color", ROLE_RGB},
                                        {"RGBA color", ROLE_RGBA},
                                        {"RGBA", ROLE_RGBA},
                                        {NULL, 0}};
    static const char *const endings_of_channels[] = {
        "list",  "point", "vector",   "normal",     "stub",   "scalar", "complex",
        "color", "HSV",   "gradient", "quaternion", "matrix", "tensor"};
    const int role = meaning_of(kinds, kind);
    axis->role = role < 0 ? ROLE_CHANNELS : (axis_role)role;
    bool known = role >= 0;
    for (size_t i = 0; i < COUNT_OF(endings_of_channels); i++)
        known = known || header_ends_with(kind, endings_of_channels[i]);
    if (!known)
        reader_note(header->reader,
                    "\"%.40s\" in the line of kinds is no kind of NRRD's, and its axis is read as "
                    "channels; --axis-names says otherwise",
                    kind);
    for (size_t i = 0; i < COUNT_OF(measured_kinds); i++)
        if (header_equals(kind, measured_kinds[i]))
            axis->kind = measured_kinds[i];
}

static bool parse_axis(nrrd_header *header, file_axis *axis, double max)
{
    static const header_word centerings[] = {
        {"node", 1}, {"cell", 0}, {"none", 0}, {"???", 0}, {NULL, 0}};
    char **values = header->values;
    const char *kind = header_next_word(&values[KINDS]);
    if (values[KINDS] && !kind)
        return FAILURE("kinds must have a word for each of the %d axes", header->count);
    if (kind)
        parse_kind(header, kind, axis);
    axis->unit = header_next_word(&values[UNITS]);
    if (values[DIRECTIONS]) {
        if (!next_vector(header, DIRECTIONS, &values[DIRECTIONS], axis->step, &axis->has_step))
            return false;
        if (!axis->has_step && axis->role == ROLE_SPACE)
            axis->role = ROLE_TIME;
    }
    const char *centering = header_next_word(&values[CENTERS]);
    const int meaning = centering ? header_meaning(centerings, centering, -1) : 0;
    if (meaning < 0)
        reader_note(header->reader, "\"%.40s\" in the line of centers is read as cell", centering);
    const bool node = meaning == 1;
    if (isnan(axis->spacing) && axis->size > node)
        axis->spacing = (max - axis->min) / (double)(axis->size - node);
    if (!node && !isnan(axis->spacing))
        axis->min += axis->spacing / 2;
    return true;
}

static bool parse_axes(nrrd_header *header)
{
    char **values = header->values;
    int64_t dimension = 0;
    if (!header_integers("dimension", values[DIMENSION], &dimension, 1, 1))
        return false;
    if (dimension > MAX_FILE_AXES)
        return FAILURE("dimension is %" PRId64 ", and the limit is %d", dimension, MAX_FILE_AXES);
    const int count = header->count = (int)dimension;
    int64_t sizes[MAX_FILE_AXES];
    double spacings[MAX_FILE_AXES];
    double mins[MAX_FILE_AXES];
    double maxs[MAX_FILE_AXES];
    for (int i = 0; i < count; i++)
        spacings[i] = mins[i] = maxs[i] = NAN;
    if (!header_integers("sizes", values[SIZES], sizes, count, 1) ||
        !header_numbers("spacings", values[SPACINGS], spacings, count) ||
        !header_numbers("axis mins", values[MINS], mins, count) ||
        !header_numbers("axis maxs", values[MAXS], maxs, count))
        return false;
    for (int i = 0; i < count; i++) {
        header->axes[i] = (file_axis){.size = sizes[i], .spacing = spacings[i], .min = mins[i]};
        if (!parse_axis(header, &header->axes[i], maxs[i]))
            return false;
    }
    return (!header_next_word(&values[KINDS]) && !header_next_word(&values[DIRECTIONS])) ||
           FAILURE("kinds or space directions has more entries than the %d axes", count);
}

/* An axis of time that runs faster than one of space is read as channels. */
static bool arrange_axes(nrrd_header *header, image_info *info, stored_axes *stored)
{
    int last_in_space = -1;
    int spatial = 0;
    for (int i = 0; i < header->count && spatial < 3; i++) {
        if (header->axes[i].role == ROLE_SPACE) {
            last_in_space = i;
            spatial++;
        }
    }
    /* With no axis of space, those of time stand in for it. */
    const int named = spatial ? spatial : 3;
    int ndim = 0;
    int channel_axes = 0;
    stored->count = header->count;
    for (int i = 0; i < header->count; i++) {
        const file_axis *axis = &header->axes[i];
        const char *name = "c";
        if (axis->role == ROLE_SPACE || (axis->role == ROLE_TIME && i > last_in_space) ||
            header->count == 1) {
            name = &"xyzt"[ndim < named ? ndim : 3];
            header->kept[ndim++] = axis;
        } else if (axis->size > 1) {
            const bool alone = ++channel_axes == 1;
            info->alpha = alone && axis->role == ROLE_RGBA && axis->size == 4;
            info->rgb = info->alpha || (alone && axis->role == ROLE_RGB && axis->size == 3);
            info->frame.kind = alone ? axis->kind : NULL;
        }
        stored->axis[header->count - 1 - i] = (stored_axis){*name, axis->size, false};
    }
    if (ndim < 1 || ndim > IMAGE_MAX_AXES)
        return FAILURE("%d axes of space and time are not supported", ndim);
    return axes_describe(stored, info);
}

static bool is_placed(const nrrd_header *header)
{
    const file_axis *x = header->kept[0];
    return x->has_step || header->values[ORIGIN] || !isnan(x->min) || x->spacing < 0;
}

static bool parse_space_axes(nrrd_header *header, image_info *info, int world, double *origin,
                             const char *const *space_units)
{
    const int spatial = description_spatial_axes(info);
    const char *unit = space_units[0] ? space_units[0] : header->kept[0]->unit;
    unit_set(info->unit, unit ? unit : "");
    image_placement placement = {.dimensions = world};
    for (int i = 0; i < spatial; i++) {
        const file_axis *axis = header->kept[i];
        double step[3] = {0};
        double scale = 1;
        if (!axis->has_step) {
            if (axis->unit && !unit_convert(&scale, axis->unit, info->unit))
                return false;
            step[i] = (isnan(axis->spacing) ? 1 : axis->spacing * scale) * header->to_lps[i];
            origin[i] = isnan(axis->min) ? origin[i] : axis->min * scale;
        }
        for (int k = 0; axis->has_step && k < world; k++) {
            step[k] = axis->step[k];
            if (space_units[k] && !unit_convert(&step[k], space_units[k], info->unit))
                return false;
        }
        info->spacing[info->ndim - 1 - i] = placement_set_direction(&placement, i, step);
    }
    for (int k = 0; k < world; k++) {
        placement.origin[k] = origin[k];
        if (space_units[k] && !unit_convert(&placement.origin[k], space_units[k], info->unit))
            return false;
    }
    if (is_placed(header))
        info->placement = placement;
    return true;
}

static bool parse_geometry(nrrd_header *header, image_info *info)
{
    char **values = header->values;
    const int spatial = description_spatial_axes(info);
    double origin[IMAGE_MAX_AXES] = {0};
    bool given;
    if (values[ORIGIN] && !next_vector(header, ORIGIN, &values[ORIGIN], origin, &given))
        return false;
    const char *space_units[IMAGE_MAX_AXES];
    for (int i = 0; i < IMAGE_MAX_AXES; i++)
        space_units[i] = header_next_word(&values[SPACE_UNITS]);

    /* Axes of time that have a direction take the last coordinates of the space. */
    int world = header->space_dimension ? header->space_dimension : spatial;
    for (int i = info->ndim - 1; i >= spatial; i--) {
        const file_axis *axis = header->kept[i];
        const bool in_space = axis->has_step && world > spatial;
        world -= in_space;
        const double step = in_space ? axis->step[world] : axis->spacing;
        const char *unit = in_space ? space_units[world] : axis->unit;
        info->spacing[info->ndim - 1 - i] = fabs(step) > 0 ? fabs(step) : 1;
        info->time_origin = in_space ? origin[world] : 0;
        unit_set(info->time_unit, unit ? unit : "");
    }
    if (world < spatial)
        return FAILURE("%d axes do not fit in a space of dimension %d", spatial, world);
    return parse_space_axes(header, info, world < 3 ? world : 3, origin, space_units);
}

/* It says nothing without a space, or of a pixel with one value. */
static bool parse_frame(nrrd_header *header, image_info *info)
{
    char **text = &header->values[FRAME];
    if (!*text || !header->space_dimension || info->channels == 1)
        return true;
    const int dimensions = info->placement.dimensions;
    for (int axis = 0; axis < dimensions; axis++) {
        double vector[IMAGE_MAX_AXES] = {0};
        bool given;
        if (!next_vector(header, FRAME, text, vector, &given))
            return false;
        if (!given)
            return true;
        memcpy(info->frame.axes[axis], vector, sizeof info->frame.axes[axis]);
    }
    info->frame.dimensions = dimensions;
    return true;
}

bool nrrd_open(image_reader *reader)
{
    nrrd_header header = {.reader = reader};
    array_layout layout = {.handwritten = true};
    image_info *info = &reader->info;
    if (!header_load(&reader->lines, &reader->file) || !nrrd_read_fields(reader, header.values))
        return false;
    layout.offset = reader->data_files.count ? 0 : (int64_t)reader->lines.next;
    const bool opened = nrrd_parse_storage(header.values, info, &layout) && parse_space(&header) &&
                        parse_axes(&header) && arrange_axes(&header, info, &reader->axes) &&
                        parse_geometry(&header, info) && parse_frame(&header, info) &&
                        array_open(reader, &layout);
    return late_lines_check(reader, nrrd_keys, "an empty line", opened);
}
