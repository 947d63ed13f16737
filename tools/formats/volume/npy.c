/* NumPy's .npy: a Python dictionary of type, order and shape, then the array. */
#include "reader.h"
#include "writer.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = 6, ALIGNMENT = 64 };

/* The text after 'key': in the dictionary, or NULL. */
static const char *find_value(const char *dictionary, const char *key)
{
    for (const char *at = strstr(dictionary, key); at; at = strstr(at + 1, key)) {
        const char *end = at + strlen(key);
        if (at == dictionary || !strchr("'\"", at[-1]) || *end != at[-1])
            continue;
        end += 1 + strspn(end + 1, " \t\r\n");
        if (*end == ':')
            return end + 1 + strspn(end + 1, " \t\r\n");
    }
    failure_set("the npy header has no '%s'", key);
    return NULL;
}

static bool parse_type(const char *text, image_info *info, array_layout *layout)
{
    if (*text != '\'' && *text != '"')
        return FAILURE("structured arrays are not supported");
    const char *code = text + 1;
    layout->big_endian = *code == '>' || (*code != '<' && host_is_big_endian());
    code += *code && strchr("<>|=", *code);
    if (*code == 'c')
        return FAILURE("complex numbers are not supported");
    if (*code == 'O')
        return FAILURE("arrays of Python objects are not supported");
    if (*code && isdigit((unsigned char)code[1]) && code[2] == *text)
        info->stored_type = samples_type(*code, (size_t)(code[1] - '0'));
    return info->stored_type ||
           FAILURE("the element type '%.*s' is not supported",
                   (int)smaller((int64_t)strcspn(text + 1, "'\""), 20), text + 1);
}

static bool parse_shape(const char *text, image_info *info)
{
    const char *at = text + (*text == '(');
    for (; *text == '('; at += *at == ',') {
        at += strspn(at, " \t\r\n");
        if (*at == ')')
            return true;
        if (!isdigit((unsigned char)*at))
            break;
        if (info->ndim == IMAGE_MAX_AXES)
            return FAILURE("arrays of more than %d axes are not supported", IMAGE_MAX_AXES);
        char *end;
        info->shape[info->ndim++] = strtoll(at, &end, 10);
        at = end + strspn(end, "L \t\r\n"); /* Python 2 wrote 3L */
        if (*at != ',' && *at != ')')
            break;
    }
    return FAILURE("the shape \"%.40s\" is not a tuple of sizes", text);
}

static bool parse_dictionary(const char *dictionary, image_reader *reader, array_layout *layout)
{
    const char *type = find_value(dictionary, "descr");
    const char *order = find_value(dictionary, "fortran_order");
    const char *shape = find_value(dictionary, "shape");
    if (!type || !order || !shape)
        return false;
    reader->axes.fortran_order = header_starts_with(order, "True");
    if (!reader->axes.fortran_order && !header_starts_with(order, "False"))
        return FAILURE("fortran_order is neither True nor False");
    return parse_type(type, &reader->info, layout) && parse_shape(shape, &reader->info);
}

bool npy_open(image_reader *reader)
{
    unsigned char start[MAGIC_BYTES + 6];
    if (!system_read(&reader->file, 0, start, sizeof start))
        return false;
    if (memcmp(start, MAGIC, MAGIC_BYTES) != 0)
        return FAILURE("not an npy file: it does not start with \\x93NUMPY");
    const int version = start[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return FAILURE("npy version %d is not supported", version);
    const size_t length_bytes = version == 1 ? 2 : 4;
    const int64_t offset = MAGIC_BYTES + 2 + (int64_t)length_bytes;
    const size_t length = (size_t)samples_integer(start + MAGIC_BYTES + 2, length_bytes, false);
    if (length > HEADER_LIMIT)
        return FAILURE("the header is longer than the limit of %d bytes", HEADER_LIMIT);

    array_layout layout = {.offset = offset + (int64_t)length};
    char *dictionary = allocate_or_fail(length + 1);
    const bool parsed = dictionary && system_read(&reader->file, offset, dictionary, length) &&
                        parse_dictionary(dictionary, reader, &layout);
    free(dictionary);
    return parsed && array_open(reader, &layout);
}

bool npy_start(image_writer *writer)
{
    const image_info *info = &writer->info;
    header_draft *header = &writer->header;
    const size_t size = image_type_size(info->stored_type);
    const char order = host_is_big_endian() ? '>' : '<';
    draft_bytes(header, MAGIC "\1\0\0\0", MAGIC_BYTES + 4);
    draft_text(header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
               size == 1 ? '|' : order, samples_kind(info->stored_type), size);
    if (info->components)
        draft_text(header, "%d, ", info->components);
    for (int axis = 0; axis < info->ndim; axis++)
        draft_text(header, "%" PRId64 ", ", info->shape[axis]);
    if (info->channels > 1)
        draft_text(header, "%" PRId64, info->channels);
    draft_text(header, "), }");
    draft_text(header, "%*s\n", (int)(ALIGNMENT - 1 - header->length % ALIGNMENT), "");
    if (header->failed)
        return false;
    const size_t length = header->length - MAGIC_BYTES - 4;
    const unsigned char length_bytes[] = {length & 0xFF, length >> 8 & 0xFF};
    memcpy(header->bytes + MAGIC_BYTES + 2, length_bytes, sizeof length_bytes);
    return raw_start(writer);
}
