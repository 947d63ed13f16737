/* What a format fills in to be read. */
#ifndef FORMATS_READER_H
#define FORMATS_READER_H

#include "description.h"
#include "io/data_files.h"
#include "io/source.h"
#include "samples.h"

struct image_reader {
    char *path;
    system_file file;
    header_lines lines; /* of a header of text */
    data_files data_files;

    /* A format's opener sets these; of the two types in `info`, only the stored one. */
    image_info info;
    bool scaled;
    double slope, intercept;
    uint64_t memory;
    void *state;
    /* Gives a range of (axes..., channels), in the stored type and native byte order. */
    bool (*decode)(image_reader *reader, int64_t first, int64_t count, void *to);
    void (*release)(void *state); /* also after the opener failed */

    char *chunks;
};

/* For formats that decode a row at a time: `row` gives the elements of row `y`, or NULL. */
bool reader_copy_rows(image_reader *reader, const void *(*row)(image_reader *reader, int64_t y),
                      int64_t first, int64_t count, void *to);

/* How an array lies in its file, or in each of the reader's data files. */
typedef struct array_layout {
    source_encoding encoding;
    bool big_endian;
    int64_t offset;
    int64_t line_skip; /* after the offset */
    /* After the lines; in a deflate stream, in decoded bytes. -1 puts the data at the end. */
    int64_t byte_skip;
    int64_t plane; /* how many pixels of one channel come before the next channel; 0 means 1 */
    bool fortran_order;
} array_layout;

/* The decoder of all formats that are a header and one array. Checks that the data is there. */
bool array_open(image_reader *reader, const array_layout *layout);

bool raw_open(image_reader *reader, const image_raw *raw);
bool npy_open(image_reader *reader);
bool metaimage_open(image_reader *reader);
bool nrrd_open(image_reader *reader);
bool nifti_open(image_reader *reader);
bool png_file_open(image_reader *reader);
bool jpeg_file_open(image_reader *reader);
bool tiff_open(image_reader *reader);

#endif
