#include "samples.h"

#include <math.h>

static const struct {
    const char *name;
    char kind;
    unsigned char size;
} types[] = {
    [IMAGE_UINT8] = {"uint8", 'u', 1},     [IMAGE_INT8] = {"int8", 'i', 1},
    [IMAGE_UINT16] = {"uint16", 'u', 2},   [IMAGE_INT16] = {"int16", 'i', 2},
    [IMAGE_UINT32] = {"uint32", 'u', 4},   [IMAGE_INT32] = {"int32", 'i', 4},
    [IMAGE_FLOAT32] = {"float32", 'f', 4}, [IMAGE_FLOAT64] = {"float64", 'f', 8},
    [IMAGE_UINT64] = {"uint64", 'u', 8},   [IMAGE_INT64] = {"int64", 'i', 8},
    [IMAGE_FLOAT16] = {"float16", 'f', 2}, [IMAGE_BOOL] = {"bool", 'b', 1},
};

size_t image_type_size(image_type type)
{
    return types[type].size;
}

const char *image_type_name(image_type type)
{
    return types[type].name;
}

char samples_kind(image_type type)
{
    return types[type].kind;
}

bool image_type_by_name(const char *name, image_type *type)
{
    for (image_type each = IMAGE_UINT8; each <= IMAGE_BOOL; each++) {
        if (strcmp(name, types[each].name) == 0) {
            *type = each;
            return true;
        }
    }
    return false;
}

image_type samples_type(char kind, size_t size)
{
    for (image_type each = IMAGE_UINT8; each <= IMAGE_BOOL; each++)
        if (types[each].kind == kind && types[each].size == size)
            return each;
    return 0;
}

stencl_dtype image_filter_type(const image_info *info)
{
    const image_type stored = info->stored_type;
    if (stored == IMAGE_BOOL)
        return STENCL_UINT8;
    if (info->type == stored && stored <= IMAGE_FLOAT64)
        return (stencl_dtype)stored;
    return types[stored].size < 4 || stored == IMAGE_FLOAT32 ? STENCL_FLOAT32 : STENCL_FLOAT64;
}

uint64_t samples_integer(const unsigned char *bytes, size_t size, bool big_endian)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

/* These two are called with a constant size, so that each size gets a loop of its own. */
static inline void swap_each(unsigned char *at, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++, at += size) {
        unsigned char bytes[8];
        memcpy(bytes, at, size);
        for (size_t b = 0; b < size; b++)
            at[b] = bytes[size - 1 - b];
    }
}

static inline void copy_each(char *to, size_t to_stride, const char *from, size_t from_stride,
                             size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * to_stride * size, from + i * from_stride * size, size);
}

void samples_to_host(void *elements, size_t count, size_t size, bool big_endian)
{
    if (big_endian == host_is_big_endian())
        return;
    switch (size) {
    case 2: swap_each(elements, count, 2); break;
    case 4: swap_each(elements, count, 4); break;
    case 8: swap_each(elements, count, 8); break;
    default: break;
    }
}

void samples_copy(void *to, size_t to_stride, const void *from, size_t from_stride, size_t count,
                  size_t size)
{
    if (to_stride == 1 && from_stride == 1) {
        memcpy(to, from, count * size);
        return;
    }
    switch (size) {
    case 1: copy_each(to, to_stride, from, from_stride, count, 1); break;
    case 2: copy_each(to, to_stride, from, from_stride, count, 2); break;
    case 4: copy_each(to, to_stride, from, from_stride, count, 4); break;
    default: copy_each(to, to_stride, from, from_stride, count, 8); break;
    }
}

void samples_flip_ras(void *elements, image_type type, int64_t first, size_t count, int64_t length)
{
    const size_t size = types[type].size;
    unsigned char *signs = (unsigned char *)elements + (host_is_big_endian() ? 0 : size - 1);
    int64_t place = first % length;
    for (size_t i = 0; i < count; i++, place = place + 1 < length ? place + 1 : 0)
        signs[i * size] ^= place < 2 ? 0x80 : 0;
}

static double half_value(uint16_t bits)
{
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double value = fraction * 0x1p-24;
    if (exponent == 31)
        value = fraction ? NAN : INFINITY;
    else if (exponent)
        value = (fraction + 1024) * 0x1p-25 * (double)(1U << exponent);
    return bits & 0x8000 ? -value : value;
}

static uint16_t half_bits(double value)
{
    const int sign = signbit(value) ? 0x8000 : 0;
    const double size = fabs(value);
    if (isnan(size))
        return 0x7E00;
    if (size >= 65520)
        return (uint16_t)(sign | 0x7C00);
    const int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    /* The leading 1 of the rounded fraction adds itself to the exponent, as does a carry. */
    return (uint16_t)(sign | (((exponent + 14) << 10) + (int)rint(ldexp(size, 10 - exponent))));
}

#define LOAD(type, value)                                                                          \
    for (size_t i = 0; i < count; i++) {                                                           \
        type element;                                                                              \
        memcpy(&element, from + i * sizeof element, sizeof element);                               \
        to[i] = (double)(value);                                                                   \
    }                                                                                              \
    break

static void load(double *to, const char *from, image_type type, size_t count)
{
    switch (type) {
    case IMAGE_UINT8: LOAD(uint8_t, element);
    case IMAGE_INT8: LOAD(int8_t, element);
    case IMAGE_UINT16: LOAD(uint16_t, element);
    case IMAGE_INT16: LOAD(int16_t, element);
    case IMAGE_UINT32: LOAD(uint32_t, element);
    case IMAGE_INT32: LOAD(int32_t, element);
    case IMAGE_UINT64: LOAD(uint64_t, element);
    case IMAGE_INT64: LOAD(int64_t, element);
    case IMAGE_FLOAT16: LOAD(uint16_t, half_value(element));
    case IMAGE_FLOAT32: LOAD(float, element);
    case IMAGE_FLOAT64: LOAD(double, element);
    case IMAGE_BOOL: LOAD(uint8_t, element != 0);
    }
}

#define STORE(type, value)                                                                         \
    for (size_t i = 0; i < count; i++) {                                                           \
        const type element = (type)(value);                                                        \
        memcpy(to + i * sizeof element, &element, sizeof element);                                 \
    }                                                                                              \
    break

#define STORE_ROUNDED(type, low, high)                                                             \
    STORE(type,                                                                                    \
          from[i] >= (double)(high) ? (type)(high) : (type)round_above(from[i], (double)(low)))

static double round_above(double value, double low)
{
    if (isnan(value))
        return 0;
    return value > low ? rint(value) : low;
}

static void store(char *to, image_type type, const double *from, size_t count)
{
    switch (type) {
    case IMAGE_UINT8: STORE_ROUNDED(uint8_t, 0, UINT8_MAX);
    case IMAGE_INT8: STORE_ROUNDED(int8_t, INT8_MIN, INT8_MAX);
    case IMAGE_UINT16: STORE_ROUNDED(uint16_t, 0, UINT16_MAX);
    case IMAGE_INT16: STORE_ROUNDED(int16_t, INT16_MIN, INT16_MAX);
    case IMAGE_UINT32: STORE_ROUNDED(uint32_t, 0, UINT32_MAX);
    case IMAGE_INT32: STORE_ROUNDED(int32_t, INT32_MIN, INT32_MAX);
    case IMAGE_UINT64: STORE_ROUNDED(uint64_t, 0, UINT64_MAX);
    case IMAGE_INT64: STORE_ROUNDED(int64_t, INT64_MIN, INT64_MAX);
    case IMAGE_BOOL: STORE_ROUNDED(uint8_t, 0, 1);
    case IMAGE_FLOAT16: STORE(uint16_t, half_bits(from[i]));
    case IMAGE_FLOAT32: STORE(float, from[i]);
    case IMAGE_FLOAT64: STORE(double, from[i]);
    }
}

/* Between int64 and uint64, whose values a double would round. */
static void change_sign(char *to, image_type to_type, const char *from, size_t count)
{
    const uint64_t saturated = to_type == IMAGE_INT64 ? INT64_MAX : 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, from + i * sizeof bits, sizeof bits);
        memcpy(to + i * sizeof bits, bits > INT64_MAX ? &saturated : &bits, sizeof bits);
    }
}

static bool is_wide_integer(image_type type)
{
    return type == IMAGE_INT64 || type == IMAGE_UINT64;
}

void image_convert(void *to, image_type to_type, const void *from, image_type from_type,
                   size_t count)
{
    enum { BLOCK = 512 };
    if (to_type == from_type) {
        memcpy(to, from, count * types[to_type].size);
    } else if (is_wide_integer(to_type) && is_wide_integer(from_type)) {
        change_sign(to, to_type, from, count);
    } else {
        double values[BLOCK] = {0};
        for (size_t done = 0; done < count; done += BLOCK) {
            const size_t step = count - done < BLOCK ? count - done : BLOCK;
            load(values, (const char *)from + done * types[from_type].size, from_type, step);
            store((char *)to + done * types[to_type].size, to_type, values, step);
        }
    }
}
