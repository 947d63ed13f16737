/* From the order in which a file stores its elements to that of the image. */
#ifndef FORMATS_IO_REORDER_H
#define FORMATS_IO_REORDER_H

#include "image.h"

typedef struct reorder reorder;

/* Sets the reader's `streams`, adds to its `memory`, and sets its `reorder` if one is needed. */
bool reorder_plan(image_reader *reader);

/* As the reader's decode(), in the image's order. */
bool reorder_read(image_reader *reader, int64_t first, int64_t count, void *to);

void reorder_free(reorder *plan); /* NULL is fine */

#endif
