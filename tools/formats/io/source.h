/* The decoded bytes of a file, in any order. */
#ifndef FORMATS_SOURCE_H
#define FORMATS_SOURCE_H

#include "image.h"
#include "os.h"

typedef enum source_encoding {
    SOURCE_RAW,
    SOURCE_DEFLATE, /* zlib, or gzip of any number of members */
    SOURCE_TEXT,    /* numbers, which become elements in native byte order */
    SOURCE_HEX,
} source_encoding;

/* No deflate stream grows by more than this. */
#define DEFLATE_RATIO 1032

/* What one place in an encoded stream costs to keep, zlib's window included. */
#define SOURCE_CURSOR_BYTES ((uint64_t)80 << 10)

typedef struct source source;

/* Decodes `file` from byte `start`. Reading can go on from `cursors` places without starting
 * again. `file` must outlive the source. */
source *source_open(const system_file *file, int64_t start, source_encoding encoding,
                    image_type type, int cursors);

bool source_read(source *from, int64_t offset, void *to, size_t bytes);

/* Decodes a deflate stream from `offset` to its end, which tests the checksum. Gives its length. */
bool source_finish(source *from, int64_t offset, int64_t *length);

void source_close(source *from);

#endif
