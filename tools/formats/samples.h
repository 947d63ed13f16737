/* Sizes, byte order and copies of elements. */
#ifndef FORMATS_SAMPLES_H
#define FORMATS_SAMPLES_H

#include "image.h"

/* Elements that must be reordered or converted pass through buffers of this size, which stay in
 * the processor's cache. */
#define CHUNK_BYTES ((size_t)256 << 10)

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline bool host_is_big_endian(void)
{
    const uint16_t one = 1;
    return *(const unsigned char *)&one == 0;
}

/* The unsigned integer in `size` bytes. */
uint64_t samples_integer(const unsigned char *bytes, size_t size, bool big_endian);

/* Puts elements stored in the given byte order into the host's. */
void samples_to_host(void *elements, size_t count, size_t size, bool big_endian);

/* Strides are in elements. */
void samples_copy(void *to, size_t to_stride, const void *from, size_t from_stride, size_t count,
                  size_t size);

/* Turns vectors of `length` values from RAS to LPS, or back. `elements` are floats, and start at
 * index `first` of the vectors' array. */
void samples_flip_ras(void *elements, image_type type, int64_t first, size_t count, int64_t length);

/* NumPy's letter for the kind of type: u, i, f or b. */
char samples_kind(image_type type);

/* The type of that kind and size in bytes, or 0. */
image_type samples_type(char kind, size_t size);

#endif
