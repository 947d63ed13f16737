/* Files with no header. */
#include "reader.h"
#include "writer.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/* Gives what follows the shape and its colon, or NULL. */
static const char *parse_shape(const char *text, image_raw *raw)
{
    while (raw->ndim < IMAGE_MAX_AXES && isdigit((unsigned char)*text)) {
        char *end;
        errno = 0;
        const int64_t size = strtoll(text, &end, 10);
        raw->shape[raw->ndim++] = size;
        if (errno || size < 1 || !*end || !strchr("xX:", *end))
            return NULL;
        if (*end == ':')
            return end + 1;
        text = end + 1;
    }
    return NULL;
}

bool image_parse_raw(const char *text, image_raw *raw)
{
    *raw = (image_raw){0};
    const char *type = parse_shape(text, raw);
    if (!type)
        return FAILURE("\"%s\" must be 1 to %d sizes and a type, as in 64x128x128:int16", text,
                       IMAGE_MAX_AXES);
    char name[16] = {0};
    const size_t length = strcspn(type, ":");
    memcpy(name, type, length < sizeof name ? length : 0);
    if (!image_type_by_name(name, &raw->type))
        return FAILURE("\"%s\" has an unknown type: use one such as uint8, int16 or float32", text);
    raw->big_endian = strcmp(type + length, ":be") == 0;
    return raw->big_endian || !type[length] || strcmp(type + length, ":le") == 0 ||
           FAILURE("\"%s\" has an unknown byte order: use :be or :le", text);
}

bool raw_open(image_reader *reader, const image_raw *raw)
{
    image_info *info = &reader->info;
    info->stored_type = raw->type;
    info->ndim = raw->ndim;
    memcpy(info->shape, raw->shape, sizeof info->shape);
    if (!description_check(info))
        return false;
    const int64_t bytes = image_elements(info) * (int64_t)image_type_size(raw->type);
    if (bytes != reader->file.size)
        return FAILURE("the given shape and type make %" PRId64 " bytes, but the file has %" PRId64,
                       bytes, reader->file.size);
    return array_open(reader, &(array_layout){.big_endian = raw->big_endian});
}

bool raw_start(image_writer *writer)
{
    writer->unheld = DETAIL_GEOMETRY | DETAIL_ALPHA;
    return array_start(writer, &(array_plan){.leading_components = true});
}
