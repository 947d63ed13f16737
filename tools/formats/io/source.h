/* The decoded bytes of a file, in any order. */
#ifndef FORMATS_SOURCE_H
#define FORMATS_SOURCE_H

#include "image.h"
#include "os.h"

typedef enum source_encoding {
    SOURCE_RAW,
    SOURCE_DEFLATE, /* zlib, or gzip of any number of members */
    SOURCE_BZIP2,
    SOURCE_TEXT, /* numbers, which become elements in native byte order */
    SOURCE_HEX,
} source_encoding;

/* No deflate stream grows by more than this. */
#define DEFLATE_RATIO 1032

static inline bool source_is_compressed(source_encoding encoding)
{
    return encoding == SOURCE_DEFLATE || encoding == SOURCE_BZIP2;
}

/* What one place in an encoded stream costs to keep, zlib's window included. */
#define SOURCE_CURSOR_BYTES ((uint64_t)80 << 10)

#define SOURCE_BZIP2_BYTES ((uint64_t)4 << 20)
#define SOURCE_MOST_STREAMS 16

typedef struct source source;

/* Decodes `file` from byte `start`. `file` must outlive the source. */
source *source_open(const system_file *file, int64_t start, source_encoding encoding,
                    image_type type);

/* Lets reading go on in that many places without starting again. bzip2 has only one. */
void source_keep_streams(source *from, int streams);

/* How many places that keeps: enough for a wrap border's jumps too. */
#define SOURCE_CURSORS(streams) (2 * (streams) + 1)

bool source_read(source *from, int64_t offset, void *to, size_t bytes);

/* Decodes a compressed stream from `offset` to its end, testing the checksum. Gives its length. */
bool source_finish(source *from, int64_t offset, int64_t *length);

/* Whether text has another number after its first `count`. */
bool source_has_more_values(source *from, int64_t count, bool *more);

void source_close(source *from);

#endif
