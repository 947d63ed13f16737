#include "source.h"

#include "header.h"
#include "samples.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#ifdef HAVE_ZLIB
#include <zlib.h>
#endif
#ifdef HAVE_BZIP2
#include <bzlib.h>
#endif

enum { INPUT_BYTES = 32 << 10, SKIP_BYTES = 16 << 10, END = -1 };
enum { LONGEST_WORD = 400 }; /* above any double written out in full */

/* A place in the stream from which decoding can go on. */
typedef struct cursor {
    int64_t position;    /* in decoded bytes */
    int64_t file_offset; /* of the byte after `input` */
    size_t next, filled;
    bool ended;
    unsigned char input[INPUT_BYTES];
#ifdef HAVE_ZLIB
    z_stream inflater;
#endif
#ifdef HAVE_BZIP2
    bz_stream unpacker;
#endif
} cursor;

struct source {
    const system_file *file;
    int64_t start;
    source_encoding encoding;
    image_type type;
    int capacity, count;
    cursor *cursors[SOURCE_CURSORS(SOURCE_MOST_STREAMS)]; /* the latest used first */
};

/* Leaves input to be taken, unless the file has ended. */
static bool refill(const source *from, cursor *at)
{
    if (at->next < at->filled)
        return true;
    const int64_t bytes = smaller(INPUT_BYTES, larger(from->file->size - at->file_offset, 0));
    at->next = 0;
    at->filled = (size_t)bytes;
    at->file_offset += bytes;
    return system_read(from->file, at->file_offset - bytes, at->input, at->filled);
}

#ifdef HAVE_ZLIB
static bool decode_deflate(const source *from, cursor *at, unsigned char *to, size_t bytes,
                           size_t *got)
{
    z_stream *inflater = &at->inflater;
    while (*got < bytes && !at->ended) {
        if (!refill(from, at))
            return false;
        inflater->next_in = at->input + at->next;
        inflater->avail_in = (uInt)(at->filled - at->next);
        inflater->next_out = to + *got;
        inflater->avail_out = (uInt)smaller((int64_t)(bytes - *got), 1 << 30);
        const int status = inflate(inflater, Z_NO_FLUSH);
        at->next = at->filled - inflater->avail_in;
        *got = (size_t)(inflater->next_out - to);
        if (status == Z_BUF_ERROR)
            return FAILURE("the file is cut short inside its compressed data");
        if (status != Z_OK && status != Z_STREAM_END)
            return FAILURE("the compressed data is corrupt: %s",
                           inflater->msg ? inflater->msg : zError(status));
        if (status == Z_STREAM_END) {
            if (!refill(from, at))
                return false;
            const bool another_member = at->next < at->filled && at->input[at->next] == 0x1F;
            at->ended = !another_member || inflateReset(inflater) != Z_OK;
        }
    }
    return true;
}
#endif

#ifdef HAVE_BZIP2
static bool decode_bzip2(const source *from, cursor *at, char *to, size_t bytes, size_t *got)
{
    bz_stream *unpacker = &at->unpacker;
    while (*got < bytes && !at->ended) {
        if (!unpacker->state && BZ2_bzDecompressInit(unpacker, 0, 0) != BZ_OK)
            return FAILURE("out of memory for libbz2");
        if (!refill(from, at))
            return false;
        const bool starved = at->next == at->filled;
        unpacker->next_in = (char *)at->input + at->next;
        unpacker->avail_in = (unsigned)(at->filled - at->next);
        unpacker->next_out = to + *got;
        unpacker->avail_out = (unsigned)smaller((int64_t)(bytes - *got), 1 << 30);
        const int status = BZ2_bzDecompress(unpacker);
        if (status == BZ_OK && starved && unpacker->next_out == to + *got)
            return FAILURE("the file is cut short inside its compressed data");
        at->next = at->filled - unpacker->avail_in;
        *got = (size_t)(unpacker->next_out - to);
        if (status != BZ_OK && status != BZ_STREAM_END)
            return FAILURE("the compressed data is corrupt: libbz2 gives %d", status);
        if (status == BZ_STREAM_END) {
            BZ2_bzDecompressEnd(unpacker);
            if (!refill(from, at))
                return false;
            at->ended = at->next == at->filled || at->input[at->next] != 'B';
        }
    }
    return true;
}
#endif

static bool next_character(const source *from, cursor *at, int *character)
{
    if (!refill(from, at))
        return false;
    *character = at->next < at->filled ? at->input[at->next++] : END;
    return true;
}

static bool is_separator(int character)
{
    return character == ',' || (character != END && isspace(character));
}

/* Takes up to `longest` characters before a separator; none at the end of the file. */
static bool next_word(const source *from, cursor *at, char *word, size_t longest)
{
    size_t length = 0;
    while (length < longest) {
        int character;
        if (!next_character(from, at, &character))
            return false;
        if (character == END || (length && is_separator(character)))
            break;
        if (!is_separator(character))
            word[length++] = (char)(character ? character : '?');
    }
    word[length] = 0;
    return true;
}

static bool parse_element(const char *word, image_type type, void *to)
{
    char *end;
    errno = 0;
    if (type == IMAGE_INT64 || type == IMAGE_UINT64) {
        const uint64_t bits =
            type == IMAGE_INT64 ? (uint64_t)strtoll(word, &end, 10) : strtoull(word, &end, 10);
        memcpy(to, &bits, sizeof bits);
        return !*end && !errno && (type == IMAGE_INT64 || *word != '-');
    }
    const double value = strtod(word, &end);
    double stored;
    image_convert(to, type, &value, IMAGE_FLOAT64, 1);
    image_convert(&stored, IMAGE_FLOAT64, to, type, 1);
    return !*end && (samples_kind(type) == 'f' || stored == value);
}

static bool decode_text(const source *from, cursor *at, unsigned char *to, size_t bytes,
                        size_t *got)
{
    for (; *got < bytes; *got += image_type_size(from->type)) {
        char word[LONGEST_WORD + 1];
        if (!next_word(from, at, word, LONGEST_WORD))
            return false;
        if (!*word)
            break;
        if (strlen(word) == LONGEST_WORD || !parse_element(word, from->type, to + *got))
            return FAILURE("\"%.40s\" in the data is not a value of type %s", word,
                           image_type_name(from->type));
    }
    return true;
}

static bool decode_hex(const source *from, cursor *at, unsigned char *to, size_t bytes, size_t *got)
{
    for (; *got < bytes; ++*got) {
        char digits[3] = {0};
        if (!next_word(from, at, digits, 1) || !next_word(from, at, digits + 1, 1))
            return false;
        if (!digits[1])
            break;
        if (!isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1]))
            return FAILURE("\"%s\" in the data is not hexadecimal", digits);
        to[*got] = (unsigned char)strtoul(digits, NULL, 16);
    }
    return true;
}

/* Gives fewer bytes than asked only at the end of the stream. */
static bool decode(const source *from, cursor *at, void *to, size_t bytes, size_t *got)
{
    bool decoded;
    *got = 0;
    switch (from->encoding) {
#ifdef HAVE_ZLIB
    case SOURCE_DEFLATE: decoded = decode_deflate(from, at, to, bytes, got); break;
#endif
#ifdef HAVE_BZIP2
    case SOURCE_BZIP2: decoded = decode_bzip2(from, at, to, bytes, got); break;
#endif
    case SOURCE_TEXT: decoded = decode_text(from, at, to, bytes, got); break;
    default: decoded = decode_hex(from, at, to, bytes, got); break;
    }
    at->position += (int64_t)*got;
    return decoded;
}

static bool decode_exactly(const source *from, cursor *at, void *to, size_t bytes)
{
    size_t got;
    return decode(from, at, to, bytes, &got) &&
           (got == bytes || FAILURE("the data is cut short: it ends after %" PRId64
                                    " bytes, fewer than the header claims",
                                    at->position));
}

static void free_cursor(const source *from, cursor *at)
{
#ifdef HAVE_ZLIB
    if (from->encoding == SOURCE_DEFLATE)
        inflateEnd(&at->inflater);
#else
    (void)from;
#endif
#ifdef HAVE_BZIP2
    BZ2_bzDecompressEnd(&at->unpacker);
#endif
    free(at);
}

/* A copy of `model`, or without one a cursor at the start. */
static cursor *new_cursor(const source *from, cursor *model)
{
    cursor *at = allocate_or_fail(sizeof *at);
    if (!at)
        return NULL;
    if (model)
        *at = *model;
    else
        at->file_offset = from->start;
#ifdef HAVE_ZLIB
    const int either_wrapper = MAX_WBITS + 32;
    if (from->encoding == SOURCE_DEFLATE &&
        (model ? inflateCopy(&at->inflater, &model->inflater)
               : inflateInit2(&at->inflater, either_wrapper)) != Z_OK) {
        failure_set("out of memory for zlib");
        free(at);
        return NULL;
    }
#endif
    return at;
}

/* Brings a cursor to `offset`. One that stands short of it stays there, and a copy goes on: its
 * place is likely to be wanted again, as when each channel is a plane of its own. */
static cursor *seek(source *from, int64_t offset)
{
    int index = -1;
    for (int i = 0; i < from->count; i++) {
        const int64_t position = from->cursors[i]->position;
        if (position <= offset && (index < 0 || position > from->cursors[index]->position))
            index = i;
    }
    cursor *at = index < 0 ? NULL : from->cursors[index];
    if (!at || (at->position < offset && from->capacity > 1)) {
        at = new_cursor(from, at);
        if (!at)
            return NULL;
        if (from->count == from->capacity)
            free_cursor(from, from->cursors[--from->count]);
        index = from->count++;
    }
    for (; index > 0; index--)
        from->cursors[index] = from->cursors[index - 1];
    from->cursors[0] = at;

    unsigned char skipped[SKIP_BYTES];
    while (at->position < offset)
        if (!decode_exactly(from, at, skipped, (size_t)smaller(offset - at->position, SKIP_BYTES)))
            return NULL;
    return at;
}

source *source_open(const system_file *file, int64_t start, source_encoding encoding,
                    image_type type)
{
#ifndef HAVE_ZLIB
    if (encoding == SOURCE_DEFLATE) {
        failure_without("zlib", "compressed data");
        return NULL;
    }
#endif
#ifndef HAVE_BZIP2
    if (encoding == SOURCE_BZIP2) {
        failure_without("libbz2", "bzip2 data");
        return NULL;
    }
#endif
    source *from = allocate_or_fail(sizeof *from);
    if (from)
        *from = (source){file, start, encoding, type, .capacity = 1};
    return from;
}

void source_keep_streams(source *from, int streams)
{
    if (from->encoding != SOURCE_BZIP2 && streams <= SOURCE_MOST_STREAMS) /* it cannot be copied */
        from->capacity = SOURCE_CURSORS(streams);
}

bool source_read(source *from, int64_t offset, void *to, size_t bytes)
{
    if (from->encoding == SOURCE_RAW)
        return system_read(from->file, from->start + offset, to, bytes);
    cursor *at = seek(from, offset);
    return at && decode_exactly(from, at, to, bytes);
}

bool source_finish(source *from, int64_t offset, int64_t *length)
{
    cursor *at = seek(from, offset);
    if (!at)
        return false;
    unsigned char skipped[SKIP_BYTES];
    for (size_t got = SKIP_BYTES; got == SKIP_BYTES;)
        if (!decode(from, at, skipped, SKIP_BYTES, &got))
            return false;
    *length = at->position;
    return true;
}

bool source_has_more_values(source *from, int64_t count, bool *more)
{
    cursor *at = new_cursor(from, NULL);
    char word[LONGEST_WORD + 1] = "0";
    bool read = at != NULL;
    for (int64_t i = 0; read && *word && i <= count; i++)
        read = next_word(from, at, word, LONGEST_WORD);
    free(at);
    double value;
    *more = *word && parse_element(word, IMAGE_FLOAT64, &value);
    return read;
}

void source_close(source *from)
{
    for (int i = 0; from && i < from->count; i++)
        free_cursor(from, from->cursors[i]);
    free(from);
}
