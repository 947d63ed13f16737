/* Copying a box of elements between two layouts in memory. */
#ifndef FORMATS_IO_STRIDED_COPY_H
#define FORMATS_IO_STRIDED_COPY_H

#include "axes.h"

/* Steps are in bytes, and may be negative. */
typedef struct copy_axis {
    int64_t size, to_step, from_step;
} copy_axis;

/* The axes are in the order of the target, slowest first. There are at most MAX_STORED_AXES. */
void strided_copy(char *to, const char *from, const copy_axis *axes, int count,
                  size_t element_size);

#endif
