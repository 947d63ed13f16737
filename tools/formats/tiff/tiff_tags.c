#include "tiff_tags.h"

#include "io/header.h"
#include "samples.h"

#include <stdlib.h>
#include <tiff.h>

static size_t entry_bytes(const tiff_tags *tags)
{
    return 4 + 2 * tags->word;
}

bool tiff_tags_load(tiff_tags *tags, const system_file *file, uint64_t directory)
{
    unsigned char bytes[8];
    *tags = (tiff_tags){.file = file};
    if (!system_read(file, 0, bytes, 4))
        return false;
    tags->big_endian = bytes[0] == 'M';
    tags->word = samples_integer(bytes + 2, 2, tags->big_endian) == TIFF_VERSION_BIG ? 8 : 4;
    const size_t count_bytes = tags->word == 8 ? 8 : 2;
    if (!system_read(file, (int64_t)directory, bytes, count_bytes))
        return false;
    tags->count = (size_t)(samples_integer(bytes, count_bytes, tags->big_endian) & UINT16_MAX);
    tags->entries = allocate_or_fail(tags->count * entry_bytes(tags));
    return tags->entries && system_read(file, (int64_t)(directory + count_bytes), tags->entries,
                                        tags->count * entry_bytes(tags));
}

static const unsigned char *find_entry(const tiff_tags *tags, int tag, int repeat)
{
    for (size_t i = 0; i < tags->count; i++) {
        const unsigned char *entry = tags->entries + i * entry_bytes(tags);
        if (samples_integer(entry, 2, tags->big_endian) == (uint64_t)tag && repeat-- == 0)
            return entry;
    }
    return NULL;
}

uint64_t tiff_tags_count(const tiff_tags *tags, int tag)
{
    const unsigned char *entry = find_entry(tags, tag, 0);
    return entry ? samples_integer(entry + 4, tags->word, tags->big_endian) : 0;
}

bool tiff_tags_get(const tiff_tags *tags, int tag, int repeat, tiff_value *value)
{
    static const unsigned char sizes[] = {
        [TIFF_BYTE] = 1,     [TIFF_ASCII] = 1,     [TIFF_SHORT] = 2, [TIFF_LONG] = 4,
        [TIFF_RATIONAL] = 8, [TIFF_UNDEFINED] = 1, [TIFF_DOUBLE] = 8};
    *value = (tiff_value){.tag = tag};
    const unsigned char *entry = find_entry(tags, tag, repeat);
    const uint64_t type = entry ? samples_integer(entry + 2, 2, tags->big_endian) : 0;
    if (type >= COUNT_OF(sizes) || !sizes[type])
        return true;
    const uint64_t count = samples_integer(entry + 4, tags->word, tags->big_endian);
    if (count > (uint64_t)tags->file->size / sizes[type])
        return FAILURE("the file is cut or damaged: tag %d is larger than the file", tag);
    const size_t bytes = (size_t)count * sizes[type];
    const unsigned char *field = entry + 4 + tags->word;
    char *data = allocate_or_fail(bytes + sizeof(double));
    if (data && bytes <= tags->word) {
        memcpy(data, field, bytes);
    } else if (!data ||
               !system_read(tags->file,
                            (int64_t)(samples_integer(field, tags->word, tags->big_endian) &
                                      (INT64_MAX >> 1)),
                            data, bytes)) {
        free(data);
        return false;
    }
    const size_t size = type == TIFF_RATIONAL ? 4 : sizes[type];
    samples_to_host(data, bytes / size, size, tags->big_endian);
    *value = (tiff_value){tag, (int)type, (size_t)count, bytes, data};
    return true;
}

bool tiff_tags_integer(const tiff_tags *tags, int tag, uint32_t *number)
{
    tiff_value value;
    if (!tiff_tags_get(tags, tag, 0, &value))
        return false;
    if (value.count && (value.type == TIFF_SHORT || value.type == TIFF_LONG))
        image_convert(number, IMAGE_UINT32, value.data,
                      value.type == TIFF_SHORT ? IMAGE_UINT16 : IMAGE_UINT32, 1);
    free(value.data);
    return true;
}

bool tiff_tags_reciprocal(const tiff_tags *tags, int tag, double *number)
{
    tiff_value value;
    if (!tiff_tags_get(tags, tag, 0, &value))
        return false;
    uint32_t ratio[2] = {0};
    if (value.count && value.type == TIFF_RATIONAL)
        memcpy(ratio, value.data, sizeof ratio);
    free(value.data);
    *number = ratio[0] ? (double)ratio[1] / ratio[0] : 0;
    return true;
}
