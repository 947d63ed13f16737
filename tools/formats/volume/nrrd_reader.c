#include "nrrd.h"
#include "reader.h"

#include <inttypes.h>
#include <math.h>

enum {
    DIMENSION,
    TYPE,
    SIZES,
    ENCODING,
    ENDIAN,
    KINDS,
    SPACINGS,
    UNITS,
    MINS,
    MAXS,
    CENTERS,
    SPACE,
    SPACE_DIMENSION,
    DIRECTIONS,
    ORIGIN,
    SPACE_UNITS,
    LINE_SKIP,
    BYTE_SKIP,
    DATA_FILE,
    KEY_COUNT
};

static const header_word keys[] = {
    {"dimension", DIMENSION},
    {"type", TYPE},
    {"sizes", SIZES},
    {"encoding", ENCODING},
    {"endian", ENDIAN},
    {"kinds", KINDS},
    {"spacings", SPACINGS},
    {"units", UNITS},
    {"axis mins", MINS},
    {"axis maxs", MAXS},
    {"centers", CENTERS},
    {"centerings", CENTERS},
    {"space", SPACE},
    {"space dimension", SPACE_DIMENSION},
    {"space directions", DIRECTIONS},
    {"space origin", ORIGIN},
    {"space units", SPACE_UNITS},
    {"line skip", LINE_SKIP},
    {"byte skip", BYTE_SKIP},
    {"data file", DATA_FILE},
    {NULL, 0},
};

const header_word nrrd_types[] = {
    {"uint8", IMAGE_UINT8},
    {"uchar", IMAGE_UINT8},
    {"unsigned char", IMAGE_UINT8},
    {"int8", IMAGE_INT8},
    {"signed char", IMAGE_INT8},
    {"uint16", IMAGE_UINT16},
    {"ushort", IMAGE_UINT16},
    {"unsigned short", IMAGE_UINT16},
    {"int16", IMAGE_INT16},
    {"short", IMAGE_INT16},
    {"signed short", IMAGE_INT16},
    {"uint32", IMAGE_UINT32},
    {"uint", IMAGE_UINT32},
    {"unsigned int", IMAGE_UINT32},
    {"int32", IMAGE_INT32},
    {"int", IMAGE_INT32},
    {"signed int", IMAGE_INT32},
    {"uint64", IMAGE_UINT64},
    {"ulonglong", IMAGE_UINT64},
    {"unsigned long long", IMAGE_UINT64},
    {"int64", IMAGE_INT64},
    {"long long", IMAGE_INT64},
    {"signed long long", IMAGE_INT64},
    {"float", IMAGE_FLOAT32},
    {"double", IMAGE_FLOAT64},
    {NULL, 0},
};

#define MAX_FILE_AXES (IMAGE_MAX_AXES + 1)

typedef enum axis_role { ROLE_SPACE, ROLE_TIME, ROLE_CHANNELS, ROLE_RGB, ROLE_RGBA } axis_role;

typedef struct file_axis {
    int64_t size;
    axis_role role;
    bool has_step;
    double step[IMAGE_MAX_AXES];
    double spacing, min; /* NaN if unknown */
    const char *unit;
} file_axis;

typedef struct nrrd_header {
    char *values[KEY_COUNT];
    int count;
    file_axis axes[MAX_FILE_AXES];
    int space_dimension;
    double to_lps[3];
    /* The axes of space and then of time, fastest first. */
    const file_axis *kept[MAX_FILE_AXES];
} nrrd_header;

static bool check_magic(const char *line)
{
    if (!line || !header_starts_with(line, "NRRD"))
        return FAILURE("not a NRRD file: it does not start with NRRD");
    return (strlen(line) == 8 && header_starts_with(line, "NRRD000") && strchr("12345", line[7])) ||
           strcmp(line, "NRRD00.01") == 0 || FAILURE("the version %.20s is not supported", line);
}

/* The header ends with an empty line or, if it is detached, with the file or a list of files. */
static bool read_fields(image_reader *reader, char **values)
{
    char *line;
    if (!header_next_line(&reader->lines, &line) || !check_magic(line))
        return false;
    while (header_next_line(&reader->lines, &line)) {
        if (!line && !values[DATA_FILE])
            return FAILURE("the header is cut short: it has neither data nor a data file");
        if (!line || !*line)
            return true;
        char *colon = strchr(line, ':');
        if (*line == '#' || (colon && strstr(colon, ":=") == colon))
            continue;
        if (!colon)
            return FAILURE("the line \"%.60s\" of the header is not field: value", line);
        *colon = 0;
        if (!header_keep(keys, values, line, header_trim(colon + 1)))
            return false;
        if (values[DATA_FILE] && !reader->data_files.count &&
            !data_files_parse(&reader->data_files, values[DATA_FILE], &reader->lines))
            return false;
    }
    return false;
}

static bool parse_storage(char **values, image_info *info, array_layout *layout)
{
    static const header_word encodings[] = {{"raw", SOURCE_RAW},    {"gzip", SOURCE_DEFLATE},
                                            {"gz", SOURCE_DEFLATE}, {"ascii", SOURCE_TEXT},
                                            {"text", SOURCE_TEXT},  {"txt", SOURCE_TEXT},
                                            {"hex", SOURCE_HEX},    {NULL, 0}};
    for (int key = DIMENSION; key <= ENCODING; key++)
        if (!values[key])
            return FAILURE("the header has no %s", header_word_for(keys, key));

    /* As in C: uint8_t is uint8, and short int is short. */
    char *type = values[TYPE];
    if (header_ends_with(type, "_t") ||
        (header_ends_with(type, " int") && !header_meaning(nrrd_types, type, 0)))
        *strrchr(type, header_ends_with(type, "_t") ? '_' : ' ') = 0;
    info->stored_type = (image_type)header_meaning(nrrd_types, type, 0);
    if (!info->stored_type)
        return FAILURE("the type %.40s is not supported", type);
    const int encoding = header_meaning(encodings, values[ENCODING], -1);
    if (encoding < 0)
        return FAILURE("the encoding %.40s is not supported", values[ENCODING]);
    layout->encoding = (source_encoding)encoding;

    const char *endian = values[ENDIAN] ? values[ENDIAN] : "";
    layout->big_endian = header_equals(endian, "big");
    if (!layout->big_endian && !header_equals(endian, "little") && encoding != SOURCE_TEXT &&
        image_type_size(info->stored_type) > 1)
        return FAILURE("endian must be little or big, not \"%.40s\"", endian);
    if (!header_integers("line skip", values[LINE_SKIP], &layout->line_skip, 1, 0) ||
        !header_integers("byte skip", values[BYTE_SKIP], &layout->byte_skip, 1, -1))
        return false;
    return layout->byte_skip >= 0 || encoding == SOURCE_RAW || encoding == SOURCE_DEFLATE ||
           FAILURE("byte skip -1 is not possible with the encoding %s", values[ENCODING]);
}

static bool parse_space(nrrd_header *header)
{
    enum { FLIP_X = 1, FLIP_Y = 2 };
    static const header_word spaces[] = {{"left-posterior-superior", 0},
                                         {"LPS", 0},
                                         {"left-anterior-superior", FLIP_Y},
                                         {"LAS", FLIP_Y},
                                         {"right-anterior-superior", FLIP_X | FLIP_Y},
                                         {"RAS", FLIP_X | FLIP_Y},
                                         {"scanner-xyz", 0},
                                         {"3D-right-handed", 0},
                                         {"3D-left-handed", 0},
                                         {NULL, 0}};
    char *space = header->values[SPACE];
    int64_t dimension = 0;
    int flips = 0;
    if (space) {
        const bool short_timed = strlen(space) == 4 && header_ends_with(space, "T");
        dimension = short_timed || header_ends_with(space, "-time") ? 4 : 3;
        if (dimension == 4)
            space[strlen(space) - (short_timed ? 1 : strlen("-time"))] = 0;
        flips = header_meaning(spaces, space, -1);
        if (flips < 0)
            return FAILURE("the space %.40s is not supported", space);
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
                       header_word_for(keys, key), start);
    *end = 0;
    *text = end + 1;
    for (char *comma = strchr(start, ','); comma; comma = strchr(comma, ','))
        *comma = ' ';
    if (!header_numbers(key == ORIGIN ? "space origin" : "each of the space directions", start + 1,
                        vector, header->space_dimension))
        return false;
    *given = !isnan(vector[0]);
    for (int i = 0; i < 3; i++)
        vector[i] = *given ? vector[i] * header->to_lps[i] : 0;
    return true;
}

static bool parse_axis(nrrd_header *header, file_axis *axis, double max)
{
    static const header_word kinds[] = {
        {"domain", ROLE_SPACE}, {"space", ROLE_SPACE},     {"none", ROLE_SPACE},
        {"???", ROLE_SPACE},    {"time", ROLE_TIME},       {"RGB-color", ROLE_RGB},
        {"3-color", ROLE_RGB},  {"RGBA-color", ROLE_RGBA}, {NULL, 0}};
    char **values = header->values;
    const char *kind = header_next_word(&values[KINDS]);
    if (values[KINDS] && !kind)
        return FAILURE("kinds must have a word for each of the %d axes", header->count);
    axis->role = kind ? (axis_role)header_meaning(kinds, kind, ROLE_CHANNELS) : ROLE_SPACE;
    axis->unit = header_next_word(&values[UNITS]);
    if (values[DIRECTIONS]) {
        if (!next_vector(header, DIRECTIONS, &values[DIRECTIONS], axis->step, &axis->has_step))
            return false;
        if (!axis->has_step && axis->role == ROLE_SPACE)
            axis->role = ROLE_TIME;
    }
    const char *centering = header_next_word(&values[CENTERS]);
    const bool node = centering && header_equals(centering, "node");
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
static bool arrange_axes(nrrd_header *header, image_info *info, array_layout *layout)
{
    int last_in_space = -1;
    int spatial = 0;
    for (int i = 0; i < header->count && spatial < 3; i++) {
        if (header->axes[i].role == ROLE_SPACE) {
            last_in_space = i;
            spatial++;
        }
    }
    int ndim = 0;
    int64_t sizes[MAX_FILE_AXES];
    for (int i = 0; i < header->count; i++) {
        const file_axis *axis = &header->axes[i];
        if (axis->role == ROLE_SPACE || (axis->role == ROLE_TIME && i > last_in_space) ||
            header->count == 1) {
            header->kept[ndim] = axis;
            sizes[ndim++] = axis->size;
        } else if (axis->size > 1) {
            if (info->channels > 1)
                return FAILURE("more than one axis of channels is not supported");
            info->channels = axis->size;
            info->alpha = axis->role == ROLE_RGBA && axis->size == 4;
            info->rgb = info->alpha || (axis->role == ROLE_RGB && axis->size == 3);
            layout->plane = 1;
            for (int k = 0; k < ndim && sizes[k] <= MAX_ELEMENTS / layout->plane; k++)
                layout->plane *= sizes[k];
        }
    }
    if (ndim < 1 || ndim > IMAGE_MAX_AXES)
        return FAILURE("%d axes of space and time are not supported", ndim);
    description_set_shape(info, ndim, sizes);
    info->time_axes = spatial ? ndim - spatial : info->time_axes;
    return true;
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

bool nrrd_open(image_reader *reader)
{
    nrrd_header header = {0};
    array_layout layout = {0};
    image_info *info = &reader->info;
    if (!header_load(&reader->lines, &reader->file) || !read_fields(reader, header.values))
        return false;
    layout.offset = reader->data_files.count ? 0 : (int64_t)reader->lines.next;
    return parse_storage(header.values, info, &layout) && parse_space(&header) &&
           parse_axes(&header) && arrange_axes(&header, info, &layout) &&
           parse_geometry(&header, info) && array_open(reader, &layout);
}
