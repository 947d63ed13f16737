/* What the kernels' neutral macros mean in C11 with the vector types of GCC and Clang. Nothing is
 * baked here: the form and the point function are data, which each launch brings. */
#pragma once

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tgmath.h>
#ifdef __SSE2__
#include <immintrin.h>
#endif

#define HOST
#define HAS_FLOAT64
#ifdef INT16
#define HAS_REDUCTIONS 0
#define HAS_LOOPS 0
#define USED_TYPES (1 << TYPE_UINT8 | 1 << TYPE_INT8 | 1 << TYPE_INT16)
#else
#define HAS_REDUCTIONS 1
#define HAS_LOOPS 1
#define USED_TYPES UINT_MAX
#endif
#define HAS_PAIR_LOOPS 1
#define HAS_TAP_LOOPS 1
#define HAS_LONG_LOOPS 1
#define USED_BORDERS UINT_MAX
#define USED_SUMS UINT_MAX
#define FORM_IS_BAKED 0
#define LAYOUT_IS_BAKED 0
#define INPUT_COUNT MAX_FIELDS
#define OUTPUT_COUNT MAX_FIELDS

typedef uint8_t u8;
typedef int8_t i8;
typedef uint16_t u16;
typedef int16_t i16;
typedef uint32_t u32;
typedef int32_t i32;
typedef uint64_t u64;
typedef int64_t i64;

#define KERNEL static void
#define INLINE static inline
#define INLINE_AS_IS INLINE
#define INLINE_BARRIERS INLINE
#define NOINLINE static __attribute__((noinline))
#define UNROLL
#define DO_NOT_UNROLL
#define UNROLL_FIXED _Pragma("GCC unroll 16")
#define ONE_VECTOR _Pragma("GCC unroll 1") /* which leaves the loop to the vectoriser */
#define KEEP_SMALL
#define VECTORISE
#define RARELY(condition) __builtin_expect(condition, 0)
#define GLOBAL
#define RESTRICT restrict
#define GROUP_ARRAY
#define GROUP_POINTER

#define GROUP_INDEX group
#define GROUP_COUNT call->group_count
#define INDEX_IN_GROUP 0U
#define GROUP_SIZE 1U
#define GROUP_BARRIER()
#define ATOMIC_INCREMENT(counter) atomic_fetch_add((_Atomic u32 *)(counter), 1)
#define ATOMIC_CLEAR(counter) atomic_store((_Atomic u32 *)(counter), 0)

#define FORM (job->program->form)
#define ROWS (job->program->rows)
#define EACH_STAGE(DO)                                                                             \
    for (int stage = 0; stage < FORM.stage_count; stage++)                                         \
    DO(stage)
#define JOB_PARAMETERS const host_call *call, u32 group
#define DECLARE_JOB                                                                                \
    const bytecode *const program = call->data;                                                    \
    char *const *const extra = call->buffers + program->form.port_count;                           \
    real *const scratch = (real *)extra[BUFFER_SCRATCH];                                           \
    u32 *const ticket = (u32 *)extra[BUFFER_TICKET];                                               \
    const kernel_arguments *const arguments = call->arguments;                                     \
    const real *const table = (const real *)extra[BUFFER_TABLE];                                   \
    const kernel_job given = {arguments,                                                           \
                              call->buffers,                                                       \
                              extra[BUFFER_TABLE],                                                 \
                              table ? table + arguments->first_entry : NULL,                       \
                              (tally *)extra[BUFFER_PARTIALS],                                     \
                              program};                                                            \
    const kernel_job *const job = &given;                                                          \
    (void)scratch, (void)ticket, (void)group

#define SAME_BITS(from_type, to_type, number)                                                      \
    ((union {                                                                                      \
         from_type from;                                                                           \
         to_type to;                                                                               \
     }){number}                                                                                    \
         .to)
#define FLOAT_FROM_BITS(bits) SAME_BITS(u32, float, bits)
#define DOUBLE_FROM_BITS(bits) SAME_BITS(u64, double, bits)
#define REINTERPRET(type, from) REINTERPRET_AS(type, from)
#define REINTERPRET_AS(type, from) AS_##type(from)
#define AS_float FLOAT_FROM_BITS
#define AS_double DOUBLE_FROM_BITS
#define AS_uint(number) SAME_BITS(float, u32, number)
#define AS_ulong(number) SAME_BITS(double, u64, number)
#ifndef FLOAT_FMA
#define FLOAT_FMA fma
#endif

/* Runs `statement` with `type` set to a constant, so that each type gets a loop of its own. */
#define WITH_TYPE(expression, statement)                                                           \
    switch (expression) {                                                                          \
        TYPE_CASE(TYPE_UINT8, statement)                                                           \
        TYPE_CASE(TYPE_INT8, statement)                                                            \
        TYPE_CASE(TYPE_UINT16, statement)                                                          \
        TYPE_CASE(TYPE_INT16, statement)                                                           \
        TYPE_CASE(TYPE_UINT32, statement)                                                          \
        TYPE_CASE(TYPE_INT32, statement)                                                           \
        TYPE_CASE(TYPE_FLOAT32, statement)                                                         \
        TYPE_CASE(TYPE_FLOAT64, statement)                                                         \
    default: break;                                                                                \
    }
#define TYPE_CASE(name, statement)                                                                 \
    case name: {                                                                                   \
        const int type = name;                                                                     \
        statement;                                                                                 \
    } break;

#define DEFINE_VECTOR(name, element)                                                               \
    typedef element name##_vector                                                                  \
        __attribute__((vector_size(LANES * sizeof(element)), aligned(1), may_alias))
DEFINE_VECTOR(uchar, u8);
DEFINE_VECTOR(char, i8);
DEFINE_VECTOR(ushort, u16);
DEFINE_VECTOR(short, i16);
DEFINE_VECTOR(uint, u32);
DEFINE_VECTOR(int, i32);
DEFINE_VECTOR(float, float);
DEFINE_VECTOR(double, double);

#define VECTOR(element) VECTOR_NAMED(element)
#define VECTOR_NAMED(element) element##_vector
#define BROADCAST(element, number) ((element)(number) - (VECTOR(element)){0})
#define CONVERT_VECTOR(element, from) __builtin_convertvector(from, VECTOR(element))
#define LOAD_VECTOR(element, address) (*(const VECTOR(element) *)(address))
/* GCC makes one instruction of this, and many of a conversion. */
#define LOAD_WIDENED(wide, lane, element, address)                                                 \
    ((VECTOR(wide)){LISTED(LANES, (const element *)(address))})
#define LISTED(count, from) LISTED_BY(count, from)
#define LISTED_BY(count, from) LISTED_##count(from)
#define LISTED_2(from) (from)[0], (from)[1]
#define LISTED_4(from) LISTED_2(from), LISTED_2((from) + 2)
#define LISTED_8(from) LISTED_4(from), LISTED_4((from) + 4)
#define LISTED_16(from) LISTED_8(from), LISTED_8((from) + 8)
/* GCC would rather load it again for each use than hold it. */
#define LOAD_VECTOR_ONCE(element, address) (*(const volatile VECTOR(element) *)(address))
#define STORE_VECTOR(element, address, from) (*(VECTOR(element) *)(address) = (from))

/* Left to a loop over the lanes, GCC does some of these a lane at a time. */
#if defined(__AVX512F__) && FLOAT64
#define FUSE_VECTORS _mm512_fmadd_pd
#elif defined(__AVX512F__) && !defined(INT16)
#define FUSE_VECTORS _mm512_fmadd_ps
#endif

/* Without the empty statement, GCC drops a function that does nothing else. */
static inline void prefetch_line(size_t address)
{
    __builtin_prefetch((const void *)address, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
    __asm__ volatile("");
}
#define PREFETCH prefetch_line

#ifdef __SSE2__
static inline void stream_bytes(char *to, const void *from, size_t size)
{
#ifdef __AVX512F__
    if (size == sizeof(__m512i)) {
        _mm512_stream_si512((__m512i *)to, _mm512_loadu_si512(from));
        return;
    }
#endif
#ifdef __AVX__
    if (size == sizeof(__m256i)) {
        _mm256_stream_si256((__m256i *)to, _mm256_loadu_si256(from));
        return;
    }
#endif
    if (size < sizeof(__m128i))
        __builtin_memcpy(to, from, size);
    for (size_t at = 0; at < size / sizeof(__m128i); at++)
        _mm_stream_si128((__m128i *)to + at, _mm_loadu_si128((const __m128i *)from + at));
}
#define STREAM_VECTOR(element, address, from)                                                      \
    stream_bytes(address, (const VECTOR(element)[]){from}, sizeof(VECTOR(element)))
#define STREAM_FENCE _mm_sfence
#else
#define STREAM_VECTOR STORE_VECTOR
#define STREAM_FENCE()
#endif
