/* A directory's tags, read without libtiff, which rounds some, knows nothing of others, and drops
 * the second of two descriptions. */
#ifndef FORMATS_TIFF_TAGS_H
#define FORMATS_TIFF_TAGS_H

#include "os.h"

typedef struct tiff_tags {
    const system_file *file;
    bool big_endian;
    size_t word; /* the bytes of an offset */
    size_t count;
    unsigned char *entries; /* the caller frees them */
} tiff_tags;

typedef struct tiff_value {
    int tag, type;
    size_t count, bytes;
    char *data; /* in native byte order, and followed by a zero. The caller frees it. */
} tiff_value;

bool tiff_tags_load(tiff_tags *tags, const system_file *file, uint64_t directory);

/* How many values the tag has; 0 if it is not there. */
uint64_t tiff_tags_count(const tiff_tags *tags, int tag);

/* The tag's first entry, or with `repeat` 1 its second. `data` is NULL if there is none. */
bool tiff_tags_get(const tiff_tags *tags, int tag, int repeat, tiff_value *value);

/* Leaves `number` as it is unless the tag has an unsigned integer. */
bool tiff_tags_integer(const tiff_tags *tags, int tag, uint32_t *number);

/* 1 over the tag's ratio, without rounding the ratio first; 0 if there is none. */
bool tiff_tags_reciprocal(const tiff_tags *tags, int tag, double *number);

#endif
