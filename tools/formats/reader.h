/* What a format fills in to be read. */
#ifndef FORMATS_READER_H
#define FORMATS_READER_H

#include "axes.h"
#include "description.h"
#include "io/data_files.h"
#include "io/reorder.h"
#include "io/source.h"
#include "samples.h"

/* How freely a format can be read. All zero is only from start to end. */
typedef struct read_access {
    int64_t jump;           /* going anywhere is cheap once for this many elements */
    int most_streams;       /* in how many places it can go on at once */
    uint64_t stream_memory; /* for each */
} read_access;

/* For data that lies in the file as it does in memory. */
#define PLAIN_ACCESS ((read_access){.jump = 1024, .most_streams = 1024})

struct image_reader {
    char *path;
    image_request request;
    system_file file;
    header_lines lines; /* of a header of text */
    data_files data_files;

    /* A format's opener sets these; of the two types in `info`, only the stored one. */
    image_info info;
    stored_axes axes; /* left empty if they are those of `info`, with the channels last */
    int orientation;  /* as in TIFF and EXIF */
    bool scaled;
    double slope, intercept;
    uint64_t memory;
    read_access access;
    void *state;
    /* Gives a range of the stored axes, in the stored type and native byte order. */
    bool (*decode)(image_reader *reader, int64_t first, int64_t count, void *to);
    void (*release)(void *state); /* also after the opener failed */

    reorder *reorder;
    int streams; /* in how many places decode() will go on at once */
    bool vectors_in_ras;
    char *chunks;
    header_draft notes; /* each ends with a zero byte */
    size_t next_note;
    int note_count;
};

/* Adds to what image_next_note() gives. */
void reader_note(image_reader *reader, const char *format, ...) FORMAT_CHECKED(2, 3);

/* Sets how many images the file has. Fails if the request is for one beyond them. */
bool reader_count_series(image_reader *reader, int64_t count);

/* For formats that decode a row at a time: `row` gives the `width` elements of row `y`, or NULL. */
bool reader_copy_rows(image_reader *reader, const void *(*row)(image_reader *reader, int64_t y),
                      int64_t width, int64_t first, int64_t count, void *to);

/* How an array lies in its file, or in each of the reader's data files. */
typedef struct array_layout {
    source_encoding encoding;
    bool big_endian;
    int64_t offset;
    int64_t line_skip; /* after the offset */
    /* After the lines; in a compressed stream, in decoded bytes. -1 puts the data at the end. */
    int64_t byte_skip;
    bool handwritten; /* the header is text, so data beyond what it describes suggests a mistake */
} array_layout;

/* The decoder of all formats that are a header and one array. Checks that the data is there. */
bool array_open(image_reader *reader, const array_layout *layout);

bool slices_open(image_reader *reader, char *const *paths, int count);
bool raw_open(image_reader *reader, const image_raw *raw);
bool npy_open(image_reader *reader);
bool metaimage_open(image_reader *reader);
bool nrrd_open(image_reader *reader);
bool nifti_open(image_reader *reader);
bool png_file_open(image_reader *reader);
bool jpeg_file_open(image_reader *reader);
bool tiff_open(image_reader *reader);

#endif
