/* ITK's MetaImage (.mha, .mhd): lines of "Key = value", with lists that have x first. */
#include "late_lines.h"
#include "reader.h"
#include "writer.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    OBJECT_TYPE,
    DIMENSIONS,
    SIZES,
    TYPE,
    CHANNELS,
    SPACING,
    ELEMENT_SIZE,
    ORIGIN,
    IMAGE_POSITION,
    MATRIX,
    IMAGE_DIRECTION,
    UNIT,
    BINARY,
    BIG_ENDIAN_ORDER,
    COMPRESSED,
    COMPRESSED_SIZE,
    HEADER_SIZE,
    INTENSITY_SLOPE,
    INTENSITY_OFFSET,
    DATA_FILE,
    KEY_COUNT
};

enum { MOST_VALUES = IMAGE_MAX_AXES * IMAGE_MAX_AXES };

static const header_word keys[] = {
    {"ObjectType", OBJECT_TYPE},
    {"NDims", DIMENSIONS},
    {"DimSize", SIZES},
    {"ElementType", TYPE},
    {"ElementNumberOfChannels", CHANNELS},
    {"ElementSpacing", SPACING},
    {"ElementSize", ELEMENT_SIZE},
    {"Offset", ORIGIN},
    {"Position", ORIGIN},
    {"Origin", ORIGIN},
    {"ImagePosition", IMAGE_POSITION},
    {"ElementOrigin", IMAGE_POSITION},
    {"ElementDirection", IMAGE_DIRECTION},
    {"TransformMatrix", MATRIX},
    {"Orientation", MATRIX},
    {"Rotation", MATRIX},
    {"DistanceUnits", UNIT},
    {"BinaryData", BINARY},
    {"BinaryDataByteOrderMSB", BIG_ENDIAN_ORDER},
    {"ElementByteOrderMSB", BIG_ENDIAN_ORDER},
    {"CompressedData", COMPRESSED},
    {"CompressedDataSize", COMPRESSED_SIZE},
    {"HeaderSize", HEADER_SIZE},
    {"ElementToIntensityFunctionSlope", INTENSITY_SLOPE},
    {"ElementToIntensityFunctionOffset", INTENSITY_OFFSET},
    {"ElementDataFile", DATA_FILE},
    {NULL, 0},
};

static const header_word types[] = {
    {"MET_UCHAR", IMAGE_UINT8},     {"MET_CHAR", IMAGE_INT8},
    {"MET_ASCII_CHAR", IMAGE_INT8}, {"MET_USHORT", IMAGE_UINT16},
    {"MET_SHORT", IMAGE_INT16},     {"MET_UINT", IMAGE_UINT32},
    {"MET_INT", IMAGE_INT32},       {"MET_ULONG", IMAGE_UINT32},
    {"MET_LONG", IMAGE_INT32},      {"MET_ULONG_LONG", IMAGE_UINT64},
    {"MET_LONG_LONG", IMAGE_INT64}, {"MET_FLOAT", IMAGE_FLOAT32},
    {"MET_DOUBLE", IMAGE_FLOAT64},  {NULL, 0},
};

/* Whether at most `edits` letters added, dropped or changed make one word of the other. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as there are edits */
static bool is_near(const char *a, const char *b, int edits)
{
    for (; *a && tolower((unsigned char)*a) == tolower((unsigned char)*b); a++)
        b++;
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= (size_t)edits;
    return edits > 0 && (is_near(a + 1, b, edits - 1) || is_near(a, b + 1, edits - 1) ||
                         is_near(a + 1, b + 1, edits - 1));
}

/* Anyone may add keys of their own, so only those close to one of the format's are suspect. */
static void note_misspelling(image_reader *reader, const char *key, const char *value)
{
    if (header_meaning(keys, key, -1) >= 0 || strlen(key) < 4 || header_equals(key, "ElementMin") ||
        header_equals(key, "ElementMax"))
        return;
    const bool of_element = header_starts_with(key, "Element");
    for (const header_word *known = keys; known->word; known++) {
        if (is_near(key, known->word, strlen(key) > 6 ? 2 : 1) ||
            (strlen(key) > 6 && header_ends_with(known->word, key)) ||
            (of_element && header_ends_with(key, known->word))) {
            reader_note(reader, "the line \"%.40s = %.60s\" is not read; MetaImage's key is %s",
                        key, value, known->word);
            return;
        }
    }
}

/* The header ends with ElementDataFile. */
static bool read_fields(image_reader *reader, char **values)
{
    header_lines *lines = &reader->lines;
    while (!values[DATA_FILE]) {
        char *line;
        if (!header_next_line(lines, &line))
            return false;
        if (!line)
            return FAILURE("the MetaImage header is cut short: it has no ElementDataFile");
        if (!*line || *line == '#' || header_starts_with(line, "//"))
            continue;
        char *separator = strpbrk(line, "=:");
        if (!separator)
            return FAILURE("the line \"%.60s\" of the MetaImage header is not Key = value", line);
        *separator = 0;
        char *value = header_trim(separator + 1);
        note_misspelling(reader, header_trim(line), value);
        if (!header_keep(keys, values, line, value))
            return false;
    }
    for (int key = 0; key < DATA_FILE; key++) {
        if (values[key] && key != UNIT) { /* a comment may follow */
            values[key][strcspn(values[key], "#")] = 0;
            header_trim(values[key]);
        }
    }
    return !values[OBJECT_TYPE] || header_equals(values[OBJECT_TYPE], "Image") ||
           FAILURE("ObjectType %.40s is not supported, only Image", values[OBJECT_TYPE]);
}

static int count_words(const char *text)
{
    int count = 0;
    for (const char *at = text; *at; at++)
        count += !header_is_space(*at) && (at == text || header_is_space(at[-1]));
    return count;
}

/* How many values to parse where `count` are needed: MetaIO ignores spare ones. */
static int with_spares(const char *text, int count)
{
    return text ? (int)smaller(larger(count_words(text), count), MOST_VALUES) : count;
}

static bool get_integer(char **values, int key, int64_t *integer, int64_t lowest)
{
    return header_integers(header_word_for(keys, key), values[key], integer, 1, lowest);
}

/* `numbers` has room for MOST_VALUES. */
static bool get_numbers(char **values, int key, double *numbers, int count)
{
    return header_numbers(header_word_for(keys, key), values[key], numbers,
                          with_spares(values[key], count));
}

/* A matrix for more axes than the image has gives its corner. */
static bool get_matrix(char **values, double *matrix, int ndim)
{
    const int key = values[IMAGE_DIRECTION] ? IMAGE_DIRECTION : MATRIX;
    int side = ndim;
    while (side < IMAGE_MAX_AXES && side * side < with_spares(values[key], 0))
        side++;
    if (!header_numbers(header_word_for(keys, key), values[key], matrix, side * side))
        return false;
    for (int i = 0; i < ndim * ndim; i++)
        matrix[i] = matrix[i / ndim * side + i % ndim];
    return true;
}

static bool get_flag(char **values, int key, bool *flag)
{
    static const header_word flags[] = {{"True", 1}, {"T", 1}, {"1", 1}, {"False", 0},
                                        {"F", 0},    {"0", 0}, {NULL, 0}};
    const int meaning = values[key] ? header_meaning(flags, values[key], -1) : *flag;
    *flag = meaning == 1;
    return meaning >= 0 || FAILURE("%s must be True or False, not \"%.40s\"",
                                   header_word_for(keys, key), values[key]);
}

static bool parse_array(char **values, image_info *info)
{
    int64_t ndim = 0;
    int64_t sizes[MOST_VALUES];
    for (int key = DIMENSIONS; key <= TYPE; key++)
        if (!values[key])
            return FAILURE("the MetaImage header has no %s", header_word_for(keys, key));
    if (!get_integer(values, DIMENSIONS, &ndim, 1))
        return false;
    if (ndim > IMAGE_MAX_AXES)
        return FAILURE("NDims is %" PRId64 ", and the limit is %d", ndim, IMAGE_MAX_AXES);
    if (!header_integers("DimSize", values[SIZES], sizes, with_spares(values[SIZES], (int)ndim),
                         1) ||
        !get_integer(values, CHANNELS, &info->channels, 1))
        return false;
    for (int spare = (int)ndim; spare < with_spares(values[SIZES], 0); spare++)
        if (sizes[spare] > 1)
            return FAILURE("DimSize = %.60s has more axes than NDims = %" PRId64, values[SIZES],
                           ndim);
    description_set_shape(info, (int)ndim, sizes);

    char *type = values[TYPE];
    if (header_ends_with(type, "_ARRAY"))
        type[strlen(type) - strlen("_ARRAY")] = 0;
    info->stored_type = (image_type)header_meaning(types, type, 0);
    info->rgb = info->stored_type == IMAGE_UINT8 && info->channels == 3; /* as ITK stores it */
    return info->stored_type || FAILURE("ElementType %.40s is not supported", type);
}

static bool parse_geometry(char **values, image_info *info)
{
    const int ndim = info->ndim;
    const int spatial = description_spatial_axes(info);
    double spacing[MOST_VALUES];
    double origin[MOST_VALUES] = {0};
    double matrix[MOST_VALUES] = {0};
    for (int axis = 0; axis < ndim; axis++)
        spacing[axis] = matrix[axis * ndim + axis] = 1;
    if (!get_numbers(values, values[SPACING] ? SPACING : ELEMENT_SIZE, spacing, ndim) ||
        !get_numbers(values, values[IMAGE_POSITION] ? IMAGE_POSITION : ORIGIN, origin, ndim) ||
        !get_matrix(values, matrix, ndim))
        return false;

    for (int i = 0; i < ndim * ndim; i++)
        if ((i / ndim < spatial) != (i % ndim < spatial) && fabs(matrix[i]) > 1e-6)
            return FAILURE("a TransformMatrix that mixes space with a later axis is not supported");

    info->placement = placement_identity(spatial);
    for (int axis = 0; axis < ndim; axis++) {
        const bool untimed = axis >= spatial && spacing[axis] == 0;
        info->spacing[ndim - 1 - axis] = untimed ? 1 : fabs(spacing[axis]);
    }
    for (int axis = 0; axis < spatial; axis++) {
        double step[3] = {0};
        for (int i = 0; i < spatial; i++)
            step[i] = copysign(1, spacing[axis]) * matrix[axis * ndim + i];
        placement_set_direction(&info->placement, axis, step);
        info->placement.origin[axis] = origin[axis];
    }
    info->time_origin = ndim > 3 ? origin[3] : 0;
    unit_set(info->unit, values[UNIT] ? values[UNIT] : "");
    return true;
}

static bool find_data(char *value, image_reader *reader, array_layout *layout)
{
    data_files *files = &reader->data_files;
    if (!data_files_parse(files, value, &reader->lines) ||
        !data_files_find(files, reader->path, true))
        return false;
    if (!data_files_exist(files)) {
        data_files_complete_pattern(files, reader->info.shape[0]);
        if (!data_files_find(files, reader->path, true))
            return false;
    }
    if (layout->encoding == SOURCE_RAW && (files->suffix || data_files_are_gzipped(files)))
        layout->encoding = SOURCE_DEFLATE;
    return true;
}

static bool parse_storage(char **values, image_reader *reader, array_layout *layout)
{
    bool binary = true;
    bool compressed = false;
    int64_t header_size = 0;
    double compressed_size[MOST_VALUES] = {0};
    if (!get_flag(values, BINARY, &binary) || !get_flag(values, COMPRESSED, &compressed) ||
        !get_flag(values, BIG_ENDIAN_ORDER, &layout->big_endian) ||
        !get_integer(values, HEADER_SIZE, &header_size, -1) ||
        !get_numbers(values, COMPRESSED_SIZE, compressed_size, 1))
        return false;
    if ((compressed && !binary) || (header_size < 0 && (compressed || !binary)))
        return FAILURE("%s is not supported with compressed or text data",
                       header_size < 0 ? "HeaderSize = -1" : "BinaryData = False");
    if (compressed || !binary)
        layout->encoding = compressed ? SOURCE_DEFLATE : SOURCE_TEXT;
    layout->offset = larger(header_size, 0);
    layout->byte_skip = smaller(header_size, 0);
    if (!header_equals(values[DATA_FILE], "LOCAL"))
        return find_data(values[DATA_FILE], reader, layout);

    if (header_size > 0 && header_size < (int64_t)reader->lines.next)
        return FAILURE("HeaderSize %" PRId64 " puts the data inside the header", header_size);
    layout->offset = larger(header_size, (int64_t)reader->lines.next);
    /* Old versions of MetaIO round the size to six digits. */
    const int64_t present = larger(reader->file.size - layout->offset, 0);
    return !compressed || *compressed_size <= (double)present * (1 + 1e-5) ||
           FAILURE("the file is cut short: CompressedDataSize is %.0f, and there are only %" PRId64
                   " bytes",
                   *compressed_size, present);
}

static void note_intensities(image_reader *reader, char **values)
{
    for (int key = INTENSITY_SLOPE; key <= INTENSITY_OFFSET; key++)
        if (values[key] && strtod(values[key], NULL) != (key == INTENSITY_SLOPE))
            reader_note(reader, "%s = %.40s is not applied, as it is not by ITK",
                        header_word_for(keys, key), values[key]);
}

bool metaimage_open(image_reader *reader)
{
    char *values[KEY_COUNT] = {0};
    array_layout layout = {.handwritten = true};
    if (!header_load(&reader->lines, &reader->file) || !read_fields(reader, values))
        return false;
    note_intensities(reader, values);
    const bool opened = parse_array(values, &reader->info) &&
                        parse_geometry(values, &reader->info) &&
                        parse_storage(values, reader, &layout) && array_open(reader, &layout);
    return late_lines_check(reader, keys, "ElementDataFile", opened);
}

static void draft_geometry(image_writer *writer)
{
    const image_info *info = &writer->info;
    header_draft *header = &writer->header;
    const int ndim = info->ndim;
    const image_placement placement = placement_in(info, (int)smaller(ndim, 3));
    writer_store_placement(writer, &placement);

    draft_text(header, "TransformMatrix =");
    for (int axis = 0; axis < ndim; axis++)
        for (int i = 0; i < ndim; i++)
            draft_number(header, " ", axis < 3 && i < 3 ? placement.direction[axis][i] : axis == i,
                         "");
    draft_text(header, "\nOffset =");
    for (int axis = 0; axis < ndim; axis++)
        draft_number(header, " ",
                     axis < 3 ? placement.origin[axis] : (axis == 3) * info->time_origin, "");
    draft_text(header, "\nElementSpacing =");
    for (int axis = ndim - 1; axis >= 0; axis--)
        draft_number(header, " ", info->spacing[axis], "");
    draft_text(header, "\n");

    const char *unit = info->unit;
    if (strcmp(unit, "um") == 0 || strcmp(unit, "mm") == 0 || strcmp(unit, "cm") == 0)
        draft_text(header, "DistanceUnits = %s\n", unit);
    else
        writer->unheld |= DETAIL_UNIT;
}

bool metaimage_start(image_writer *writer)
{
    image_info *info = &writer->info;
    header_draft *header = &writer->header;
    /* Only its place as the fourth axis tells time from z. */
    if (info->time_axes && !description_pad(info, 3))
        return false;
    writer->unheld = DETAIL_TIME_UNIT | DETAIL_ALPHA;
    draft_text(header,
               "ObjectType = Image\nNDims = %d\nBinaryData = True\nBinaryDataByteOrderMSB = %s\n"
               "CompressedData = False\n",
               info->ndim, host_is_big_endian() ? "True" : "False");
    draft_geometry(writer);
    draft_text(header, "DimSize =");
    for (int axis = info->ndim - 1; axis >= 0; axis--)
        draft_text(header, " %" PRId64, info->shape[axis]);
    if (writer_pixel_values(writer) > 1)
        draft_text(header, "\nElementNumberOfChannels = %" PRId64, writer_pixel_values(writer));
    draft_text(header, "\nElementType = %s\nElementDataFile = ",
               header_word_for(types, (int)info->stored_type));
    if (!header_ends_with(writer->path, ".mhd"))
        draft_text(header, "LOCAL\n");
    else if (!writer_detach(writer))
        return false;
    return array_start(writer, &(array_plan){0});
}
