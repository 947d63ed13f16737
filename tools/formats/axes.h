/* The axes of an array as its file stores them, and what each of them is. */
#ifndef FORMATS_AXES_H
#define FORMATS_AXES_H

#include "image.h"

#define MAX_STORED_AXES (IMAGE_MAX_AXES + 2)

typedef struct stored_axis {
    /* In the image's order: t for time or another batch, w for space beyond three axes, then z, y,
     * x and c. Axes of one name keep their order, and all those named c make up the channels. */
    char name;
    int64_t size;
    bool reversed;
} stored_axis;

typedef struct stored_axes {
    int count;
    stored_axis axis[MAX_STORED_AXES]; /* slowest first, but in Fortran order */
    bool fortran_order;
} stored_axes;

void axes_add(stored_axes *axes, char name, int64_t size);

/* Adds the axes of `info`, less its channels. */
void axes_add_described(stored_axes *axes, const image_info *info);

/* The indices of the stored axes, in the image's order. */
void axes_in_image_order(const stored_axes *axes, int order[MAX_STORED_AXES]);

/* Sets the shape, the axes of time and the channels of `info`. */
bool axes_describe(const stored_axes *axes, image_info *info);

/* Gives the axes other names. Spacing and directions stay with their stored axes. */
bool axes_rename(stored_axes *axes, image_info *info, const char *names);

/* Turns y and x by an orientation of TIFF and EXIF, 2 to 8. Other codes change nothing. */
void axes_orient(stored_axes *axes, image_info *info, int orientation);

#endif
