/* The one table of element types. Whoever includes it defines INLINE and u8 to i64 first. */
#pragma once

/* Each has its name, its name for users, its name in OpenCL's vectors, its C type, its size and its
 * kind. Narrow integers are exact in float32. */
#define NARROW_TYPES(DO)                                                                           \
    DO(TYPE_UINT8, "uint8", uchar, u8, 1, KIND_UNSIGNED)                                           \
    DO(TYPE_INT8, "int8", char, i8, 1, KIND_SIGNED)                                                \
    DO(TYPE_UINT16, "uint16", ushort, u16, 2, KIND_UNSIGNED)                                       \
    DO(TYPE_INT16, "int16", short, i16, 2, KIND_SIGNED)
#define WIDE_TYPES(DO)                                                                             \
    DO(TYPE_UINT32, "uint32", uint, u32, 4, KIND_UNSIGNED)                                         \
    DO(TYPE_INT32, "int32", int, i32, 4, KIND_SIGNED)
#define FLOAT32_TYPE(DO) DO(TYPE_FLOAT32, "float32", float, float, 4, KIND_FLOAT)
#define FLOAT64_TYPE(DO) DO(TYPE_FLOAT64, "float64", double, double, 8, KIND_FLOAT)
#define ALL_TYPES(DO) NARROW_TYPES(DO) WIDE_TYPES(DO) FLOAT32_TYPE(DO) FLOAT64_TYPE(DO)

enum { KIND_UNSIGNED = 1, KIND_SIGNED, KIND_FLOAT };

/* These have the values of stencl_dtype. */
#define TYPE_ENUMERATOR(name, word, lane, element, size, kind) name,
enum { NO_TYPE, ALL_TYPES(TYPE_ENUMERATOR) };

/* These two give 0 for what is no type. */
#define ADD_SIZE(name, word, lane, element, size, kind) +(type == (name) ? (size) : 0)
INLINE int type_size(int type)
{
    return ALL_TYPES(ADD_SIZE);
}

#define ADD_KIND(name, word, lane, element, size, kind) +(type == (name) ? (kind) : 0)
INLINE int type_kind(int type)
{
    return ALL_TYPES(ADD_KIND);
}

INLINE bool type_is_wide(int type)
{
    return type_kind(type) != KIND_FLOAT && type_size(type) == 4;
}

INLINE bool type_is_narrow(int type)
{
    return type_kind(type) != KIND_FLOAT && type_size(type) < 4;
}

/* The range of an integer type. */
INLINE i64 type_least(int type)
{
    return type_kind(type) == KIND_SIGNED ? -((i64)1 << (8 * type_size(type) - 1)) : 0;
}

INLINE i64 type_most(int type)
{
    return type_least(type) + ((i64)1 << (8 * type_size(type))) - 1;
}
