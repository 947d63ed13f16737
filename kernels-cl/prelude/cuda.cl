/* What the kernels' neutral macros mean in CUDA, for NVRTC. */

#define HAS_FLOAT64

typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned int u32;
typedef int i32;
typedef unsigned long long u64;
typedef long long i64;

#define KERNEL extern "C" __global__ void
/* It leaves registers for `resident` work-items on a multiprocessor, unless that is 0. */
#define KERNEL_FOR_GROUPS_OF(size, resident)                                                       \
    KERNEL __launch_bounds__(size, (size) < 32 ? 0 : (resident) / (size))
#define INLINE static __device__ __forceinline__
#define INLINE_BARRIERS INLINE
#define NOINLINE static __device__ __noinline__
#define UNROLL _Pragma("unroll")
#define UNROLL_FIXED UNROLL
#define DO_NOT_UNROLL _Pragma("unroll 1")
#define KEEP_SMALL
#define RARELY(condition) __builtin_expect(condition, 0)
#define GLOBAL
#define RESTRICT __restrict__
#define BAKED static __device__ const
#define GROUP_ARRAY __shared__
#define GROUP_POINTER

/* Taking the address of a plain argument would copy it for every thread. */
#if __CUDA_ARCH__ >= 700 && __CUDACC_VER_MAJOR__ >= 12
#define BY_VALUE const __grid_constant__
#else
#define BY_VALUE const
#endif

#define GROUP_INDEX blockIdx.x
#define GROUP_COUNT gridDim.x
#define INDEX_IN_GROUP threadIdx.x
#define GROUP_SIZE blockDim.x
#define GROUP_BARRIER() __syncthreads()

#define FLOAT_FROM_BITS __uint_as_float
#define DOUBLE_FROM_BITS(bits) __longlong_as_double((i64)(bits))
#define REINTERPRET(type, from) REINTERPRET_AS(type, from)
#define REINTERPRET_AS(type, from) AS_##type(from)
#define AS_float FLOAT_FROM_BITS
#define AS_double DOUBLE_FROM_BITS
#define AS_uint __float_as_uint
#define AS_ulong (u64) __double_as_longlong
#define FLOAT_FMA fma

#include "prelude/nvidia.cl"
