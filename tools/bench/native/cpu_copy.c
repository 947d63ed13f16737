#include "cpu_copy.h"

#include "machine.h"

#include <pthread.h>
#include <string.h>

enum { MAX_THREADS = 1024 };

static void library_copy(unsigned char *to, const unsigned char *from, size_t size)
{
    memcpy(to, from, size);
}

/* The barrier keeps the compiler from turning the loop into a call of memcpy(). */
#define DEFINE_COPY(name, attributes, vector, store, finish)                                       \
    attributes static void name(unsigned char *to, const unsigned char *from, size_t size)         \
    {                                                                                              \
        for (size_t at = 0; at < size; at += 64) {                                                 \
            for (size_t part = 0; part < 64; part += sizeof(vector))                               \
                store((void *)(to + at + part), *(const vector *)(from + at + part));              \
            __asm__ volatile("" ::: "memory");                                                     \
        }                                                                                          \
        (finish);                                                                                  \
    }

#ifdef __x86_64__
#include <immintrin.h>

#define AVX __attribute__((target("avx")))
#define AVX512 __attribute__((target("avx512f")))

DEFINE_COPY(cached_128, , __m128i, _mm_store_si128, (void)0)
DEFINE_COPY(cached_256, AVX, __m256i, _mm256_store_si256, (void)0)
DEFINE_COPY(cached_512, AVX512, __m512i, _mm512_store_si512, (void)0)
DEFINE_COPY(streaming_128, , __m128i, _mm_stream_si128, _mm_sfence())
DEFINE_COPY(streaming_256, AVX, __m256i, _mm256_stream_si256, _mm_sfence())
DEFINE_COPY(streaming_512, AVX512, __m512i, _mm512_stream_si512, _mm_sfence())

static void string_copy(unsigned char *to, const unsigned char *from, size_t size)
{
    void *target = to;
    __asm__ volatile("rep movsb" : "+D"(target), "+S"(from), "+c"(size) : : "memory");
}

static int own_copies(cpu_copy *ways)
{
    const int widest = __builtin_cpu_supports("avx512f") ? 2 : __builtin_cpu_supports("avx") != 0;
    static const cpu_copy by_width[3][2] = {
        {{"cached stores", cached_128}, {"streaming stores", streaming_128}},
        {{"cached stores", cached_256}, {"streaming stores", streaming_256}},
        {{"cached stores", cached_512}, {"streaming stores", streaming_512}},
    };
    memcpy(ways, by_width[widest], sizeof by_width[widest]);
    ways[2] = (cpu_copy){"rep movsb", string_copy};
    return 3;
}

#else
typedef unsigned char bytes_16 __attribute__((vector_size(16), may_alias));

static void store_16(bytes_16 *to, bytes_16 value)
{
    *to = value;
}

DEFINE_COPY(cached_128, , bytes_16, store_16, (void)0)

static int own_copies(cpu_copy *ways)
{
    ways[0] = (cpu_copy){"cached stores", cached_128};
    return 1;
}
#endif

int cpu_copies(cpu_copy ways[MAX_CPU_COPIES])
{
    ways[0] = (cpu_copy){"memcpy", library_copy};
    return 1 + own_copies(ways + 1);
}

typedef struct portion {
    pthread_t thread;
    const cpu_copy *way;
    unsigned char *to;
    const unsigned char *from;
    size_t size;
} portion;

static void *copy_portion(void *user)
{
    const portion *part = user;
    part->way->copy(part->to, part->from, part->size);
    return NULL;
}

bool cpu_copy_run(const cpu_copy *way, unsigned char *to, const unsigned char *from, size_t size,
                  outcome *result)
{
    const int cores = machine_core_count();
    const size_t count = (size_t)(cores < MAX_THREADS ? cores : MAX_THREADS);
    const size_t units = size / CPU_COPY_UNIT;
    portion parts[MAX_THREADS];
    size_t started = 0;
    for (; started < count; started++) {
        const size_t start = units * started / count * CPU_COPY_UNIT;
        const size_t end = units * (started + 1) / count * CPU_COPY_UNIT;
        portion *part = &parts[started];
        *part = (portion){.way = way, .from = from + start, .size = end - start};
        part->to = to + start;
        if (started + 1 == count)
            copy_portion(part);
        else if (pthread_create(&part->thread, NULL, copy_portion, part) != 0)
            break;
    }
    for (size_t index = 0; index < started && index + 1 < count; index++)
        pthread_join(parts[index].thread, NULL);
    return started == count || outcome_stop(result, VERDICT_FAILED, "cannot start a thread");
}
