/* The pages of a TIFF file, through libtiff. */
#ifndef FORMATS_TIFF_PAGE_H
#define FORMATS_TIFF_PAGE_H

#include "image.h"
#include "os.h"

#include <tiffio.h>

/* What the pages of a stack must share. */
typedef struct tiff_format {
    uint32_t width, height;
    uint16_t bits, samples, orientation;
    image_type type; /* of a sample, once it is unpacked */
    bool planar, palette, rgb, alpha;
} tiff_format;

typedef struct tiff_page {
    uint64_t directory;
    int64_t pixels;  /* their offset, if they lie in one piece just as in memory; else 0 */
    uint32_t file;   /* in the set */
    uint16_t format; /* the same */
    bool big_endian;
    bool minor;        /* a thumbnail, a level of a pyramid or a mask, of which no more is known */
    bool differenced;  /* by a predictor that libtiff does not undo */
    bool starts_array; /* that tifffile has described */
    int32_t array_pages; /* how many that takes; 0 for as many as are alike */
} tiff_page;

/* One libtiff handle, with the rows that it decoded last. All zero is a closed one. */
typedef struct tiff_lane {
    const system_file *file; /* `own_file`, or one that lanes share */
    system_file own_file;
    uint32_t file_index;
    uint64_t position;
    TIFF *tiff;
    uint64_t directory;
    uint16_t plane;
    int64_t first_row, rows;
    unsigned char *band, *tile, *unpacked;
    uint8_t (*colours)[3];
} tiff_lane;

/* These two make the first page the lane's current one, and then the next. */
bool tiff_lane_open(tiff_lane *lane);
bool tiff_lane_next(tiff_lane *lane);

/* Checks that the current page can be decoded, and that its data is in the file. `memory` is what
 * a lane needs for it. */
bool tiff_lane_inspect(tiff_lane *lane, uint32_t predictor, tiff_format *format, tiff_page *page,
                       uint64_t *memory);

/* Row `y` of a page, or of one sample's `plane` of it, in whole bytes; NULL on failure. With
 * `format->palette`, as RGB. */
const void *tiff_lane_row(tiff_lane *lane, const tiff_format *format, const tiff_page *page,
                          uint16_t plane, int64_t y);

void tiff_lane_close(tiff_lane *lane);

#endif
