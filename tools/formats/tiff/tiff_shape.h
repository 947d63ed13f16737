/* The description in JSON that Python's tifffile puts on the first page of each array. */
#ifndef FORMATS_TIFF_SHAPE_H
#define FORMATS_TIFF_SHAPE_H

#include "axes.h"
#include "tiff_page.h"
#include "tiff_tags.h"

typedef struct tiff_shape {
    bool given;         /* the page has such a description */
    bool fits;          /* and its last axes are those of the page */
    bool truncated;     /* the planes after the first have no directory */
    int count, leading; /* all axes, and those before the page's own */
    int64_t sizes[MAX_STORED_AXES - 1];
    char letters[MAX_STORED_AXES]; /* "" if the axes have no names */
    int64_t planes;                /* 0 where it names one axis of pages and gives no sizes */
} tiff_shape;

bool tiff_shape_read(const tiff_tags *tags, const tiff_format *format, tiff_shape *shape);

/* Whether it makes more of its pages than one picture. */
bool tiff_shape_is_stack(const tiff_shape *shape);

/* The name of stored_axis for the shape's axis `index`. */
char tiff_shape_name(const tiff_shape *shape, int index);

#endif
