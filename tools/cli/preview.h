/* --preview: the three middle slices of a result, or its maximum along each axis, gathered as its
 * slabs go by. A 2D result is its own slice. Components show as their magnitude, colour as colour,
 * other channels by the first, and time by its middle. */
#ifndef CLI_PREVIEW_H
#define CLI_PREVIEW_H

#include "arguments.h"

typedef struct preview preview;

/* Starts the file now, so that a bad path shows before the work. Free it whatever the outcome. */
outcome preview_create(const arguments *args, const image_info *info, preview **made);

/* Takes every slab once, as for image_write(), in whole pixels. */
void preview_take(preview *view, int64_t first, int64_t count, const void *slab);

outcome preview_draw(preview *view, const arguments *args, bool is_signed);

/* These take NULL too. */
uint64_t preview_memory(const preview *view);
void preview_free(preview *view);

#endif
