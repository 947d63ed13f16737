#include "nrrd_fields.h"

#include "nrrd.h"

const header_word nrrd_keys[] = {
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
    {"measurement frame", FRAME},
    {"line skip", LINE_SKIP},
    {"byte skip", BYTE_SKIP},
    {"data file", DATA_FILE},
    {NULL, 0},
};

/* The format's other fields, which change neither the values nor their places. */
static const header_word unused_keys[] = {
    {"content", 1}, {"number", 1},       {"block size", 1}, {"thicknesses", 1},
    {"labels", 1},  {"min", 1},          {"max", 1},        {"old min", 1},
    {"old max", 1}, {"sample units", 1}, {NULL, 0},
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

static bool check_magic(const char *line)
{
    if (!line || !header_starts_with(line, "NRRD"))
        return FAILURE("not a NRRD file: it does not start with NRRD");
    return (strlen(line) == 8 && header_starts_with(line, "NRRD000") &&
            strchr("123456", line[7])) ||
           strcmp(line, "NRRD00.01") == 0 || FAILURE("the version %.20s is not supported", line);
}

/* The header ends with an empty line or, if it is detached, with the file or a list of files. */
bool nrrd_read_fields(image_reader *reader, char **values)
{
    char *line;
    if (!header_next_line(&reader->lines, &line) || !check_magic(line))
        return false;
    while (header_next_line(&reader->lines, &line)) {
        if (!line && !values[DATA_FILE])
            return FAILURE("the header is cut short: it has neither data nor a data file");
        if (!line || !*line)
            return !values[DATA_FILE] || data_files_find(&reader->data_files, reader->path, false);
        char *colon = strchr(line, ':');
        if (*line == '#' || (colon && strstr(colon, ":=") == colon))
            continue;
        if (!colon)
            return FAILURE("the line \"%.60s\" of the header is not field: value", line);
        *colon = 0;
        char *value = header_trim(colon + 1);
        if (header_meaning(nrrd_keys, line, -1) < 0 && !header_meaning(unused_keys, line, 0))
            reader_note(reader, "the line \"%.40s: %.60s\" is not read: NRRD has no such field",
                        line, value);
        if (!header_keep(nrrd_keys, values, line, value))
            return false;
        if (values[DATA_FILE] && !reader->data_files.count &&
            !data_files_parse(&reader->data_files, values[DATA_FILE], &reader->lines))
            return false;
    }
    return false;
}

bool nrrd_parse_storage(char **values, image_info *info, array_layout *layout)
{
    static const header_word encodings[] = {{"raw", SOURCE_RAW},    {"gzip", SOURCE_DEFLATE},
                                            {"gz", SOURCE_DEFLATE}, {"ascii", SOURCE_TEXT},
                                            {"text", SOURCE_TEXT},  {"txt", SOURCE_TEXT},
                                            {"hex", SOURCE_HEX},    {"bzip2", SOURCE_BZIP2},
                                            {"bz2", SOURCE_BZIP2},  {NULL, 0}};
    for (int key = DIMENSION; key <= ENCODING; key++)
        if (!values[key])
            return FAILURE("the header has no %s", header_word_for(nrrd_keys, key));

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
    return layout->byte_skip >= 0 || encoding == SOURCE_RAW ||
           source_is_compressed(layout->encoding) ||
           FAILURE("byte skip -1 is not possible with the encoding %s", values[ENCODING]);
}
