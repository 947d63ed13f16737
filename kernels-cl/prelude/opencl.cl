/* What the kernels' neutral macros mean in OpenCL C 1.2. */

/* Only the source decides where a multiplication and an addition fuse. */
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define HAS_FLOAT64
#endif

typedef uchar u8;
typedef char i8;
typedef ushort u16;
typedef short i16;
typedef uint u32;
typedef int i32;
typedef ulong u64;
typedef long i64;

#define KERNEL __kernel void
#define KERNEL_FOR_GROUPS_OF(size, resident)                                                       \
    __kernel __attribute__((reqd_work_group_size(size, 1, 1))) void
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define TARGETS_CPU
#endif
#ifdef TARGETS_CPU
/* LLVM optimises a function before it inlines it, so nested ones are optimised again at every
 * level. Those that are INLINE_AS_IS wait for their caller, which saves a third of the time. */
#define INLINE static inline __attribute__((always_inline, flatten))
#define INLINE_AS_IS static inline __attribute__((optnone, flatten))
#define NOINLINE static __attribute__((noinline, flatten))
#elif defined(RUSTICL) /* which aborts on the SPIR-V that forced inlining gives it */
#define INLINE static inline
/* And llvmpipe crashes on a barrier in a function that is left as one. */
#define INLINE_BARRIERS static inline __attribute__((always_inline))
#elif defined(FOR_INTEL_GPU)
/* Intel's compiler forgets a function's UNROLL at a call to one that it has yet to read, and
 * windows then stay in memory. `used` keeps functions in the order of the source. */
#define INLINE static inline __attribute__((always_inline, used))
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#ifndef RUSTICL
#define INLINE_BARRIERS INLINE
#endif
#ifndef TARGETS_CPU
#define INLINE_AS_IS INLINE
#define NOINLINE static __attribute__((noinline))
#endif
#define UNROLL _Pragma("unroll")
#define UNROLL_FIXED UNROLL
#define DO_NOT_UNROLL _Pragma("unroll 1")
#define VECTORISE _Pragma("clang loop vectorize_width(LANES) interleave_count(1) unroll(disable)")
/* For a loop that is too short or too rare to repay a longer compile. */
#define KEEP_SMALL _Pragma("clang loop vectorize(disable) unroll(disable)")
#ifdef __clang__
#define RARELY(condition) __builtin_expect(condition, 0)
#else
#define RARELY(condition) (condition)
#endif
#define GLOBAL __global
#define RESTRICT restrict
#define BAKED __constant
#define FORM_IS_BAKED 1
#define BY_VALUE const
#define GROUP_ARRAY __local
#define GROUP_POINTER __local

#define GROUP_INDEX ((u32)get_group_id(0))
#define GROUP_COUNT ((u32)get_num_groups(0))
#define INDEX_IN_GROUP ((u32)get_local_id(0))
#define GROUP_SIZE ((u32)get_local_size(0))
#define GROUP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_INCREMENT(counter) atomic_inc(counter)
#define ATOMIC_CLEAR(counter) atomic_xchg(counter, 0U)

#define FLOAT_FROM_BITS as_float
#define DOUBLE_FROM_BITS as_double
#define REINTERPRET(type, from) JOIN(as_, type)(from)
#define FLOAT_FMA fma

/* Runs `statement` with `type` set to a constant. Here the form is baked, so it is one already. */
#define WITH_TYPE(expression, statement)                                                           \
    {                                                                                              \
        const int type = expression;                                                               \
        statement;                                                                                 \
    }

/* Vectors of LANES elements, for the row kernel. Only STREAM_VECTOR needs an aligned address. */
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define JOIN_TOKENS(a, b) a##b
#define VECTOR(element) JOIN(element, LANES)
#define LOAD_WIDENED(wide, lane, element, address) CONVERT_VECTOR(wide, LOAD_VECTOR(lane, address))
#define LOAD_VECTOR_ONCE LOAD_VECTOR
#define BROADCAST(element, number) ((VECTOR(element))(number))

/* A compiler that targets the CPU itself, as PoCL's does, has better ways than the standard ones.
 * PoCL's vload and vstore move a vector in several pieces. Inline assembly is not among them, since
 * PoCL 5.0 aborts on it when it is asked for a binary. */
#ifdef TARGETS_CPU
#define CONVERT_VECTOR(element, from) __builtin_convertvector(from, VECTOR(element))
#define UNALIGNED(element, address)                                                                \
    ((GLOBAL struct __attribute__((packed, may_alias)) {                                           \
        VECTOR(element)                                                                            \
        lanes;                                                                                     \
    } *)(address))                                                                                 \
        ->lanes
#define LOAD_VECTOR UNALIGNED
#define STORE_VECTOR(element, address, from) (UNALIGNED(element, address) = (from))
#define STREAM_VECTOR(element, address, from)                                                      \
    __builtin_nontemporal_store(from, (GLOBAL VECTOR(element) *)(address))
/* Into the second-level cache, which can wait for more lines at once than the first. */
#define PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address), 0, 2)
#else
#define CONVERT_VECTOR(element, from) JOIN(convert_, VECTOR(element))(from)
#define LOAD_VECTOR(element, address) JOIN(vload, LANES)(0, (GLOBAL const element *)(address))
#define STORE_VECTOR(element, address, from)                                                       \
    JOIN(vstore, LANES)(from, 0, (GLOBAL element *)(address))
#define STREAM_VECTOR STORE_VECTOR
#define PREFETCH(address) prefetch((GLOBAL const char *)(address), 1)
#endif

#if defined(__clang__) && defined(__x86_64__)
#define STREAM_FENCE() __builtin_ia32_sfence()
#else
#define STREAM_FENCE()
#endif

#ifdef __NV_CL_C_VERSION
#include "prelude/nvidia.cl"
#else
#define WIDE_PRODUCT(a, b) ((i64)(a) * (b))
#endif
