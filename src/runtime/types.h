/* The kernels' table of element types, for the library's side. */
#ifndef RUNTIME_TYPES_H
#define RUNTIME_TYPES_H

#include <stencl/array.h>

#include <stdbool.h>

typedef uint8_t u8;
typedef int8_t i8;
typedef uint16_t u16;
typedef int16_t i16;
typedef uint32_t u32;
typedef int32_t i32;
typedef uint64_t u64;
typedef int64_t i64;
#define INLINE static inline

#include "common/types.h"

_Static_assert((int)TYPE_FLOAT64 == (int)STENCL_FLOAT64,
               "kernels number the types as the API does");

#endif
