#include "cpu_copy.h"

#include "machine.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

enum {
    MAX_THREADS = 1024,
    PIECE = 1 << 20,
    LINE = 64,
    PREFETCH_DISTANCE = 16384,
    CORES_A_PASS = 4
};

typedef unsigned char bytes_16 __attribute__((vector_size(16), may_alias));

static void library_copy(unsigned char *to, const unsigned char *from, size_t size)
{
    memcpy(to, from, size);
}

/* The barrier keeps the compiler from turning the loop into a call of memcpy(). */
#define DEFINE_COPY(name, attributes, vector, store, finish, ahead)                                \
    attributes static void name(unsigned char *to, const unsigned char *from, size_t size)         \
    {                                                                                              \
        for (size_t at = 0; at < size; at += 64) {                                                 \
            if (at + (ahead) < size && (ahead) > 0)                                                \
                __builtin_prefetch(from + at + (ahead), 0, 2);                                     \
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

DEFINE_COPY(cached_128, , __m128i, _mm_store_si128, (void)0, 0)
DEFINE_COPY(cached_256, AVX, __m256i, _mm256_store_si256, (void)0, 0)
DEFINE_COPY(cached_512, AVX512, __m512i, _mm512_store_si512, (void)0, 0)
DEFINE_COPY(streaming_128, , __m128i, _mm_stream_si128, _mm_sfence(), 0)
DEFINE_COPY(streaming_256, AVX, __m256i, _mm256_stream_si256, _mm_sfence(), 0)
DEFINE_COPY(streaming_512, AVX512, __m512i, _mm512_stream_si512, _mm_sfence(), 0)
DEFINE_COPY(prefetching_128, , __m128i, _mm_stream_si128, _mm_sfence(), PREFETCH_DISTANCE)
DEFINE_COPY(prefetching_256, AVX, __m256i, _mm256_stream_si256, _mm_sfence(), PREFETCH_DISTANCE)
DEFINE_COPY(prefetching_512, AVX512, __m512i, _mm512_stream_si512, _mm_sfence(), PREFETCH_DISTANCE)

static void string_copy(unsigned char *to, const unsigned char *from, size_t size)
{
    void *target = to;
    __asm__ volatile("rep movsb" : "+D"(target), "+S"(from), "+c"(size) : : "memory");
}

static int own_copies(cpu_copy *ways)
{
    const int widest = __builtin_cpu_supports("avx512f") ? 2 : __builtin_cpu_supports("avx") != 0;
    static const cpu_copy by_width[3][3] = {
        {{"cached stores", cached_128},
         {"streaming stores", streaming_128},
         {"with prefetch", prefetching_128}},
        {{"cached stores", cached_256},
         {"streaming stores", streaming_256},
         {"with prefetch", prefetching_256}},
        {{"cached stores", cached_512},
         {"streaming stores", streaming_512},
         {"with prefetch", prefetching_512}},
    };
    memcpy(ways, by_width[widest], sizeof by_width[widest]);
    ways[3] = (cpu_copy){"rep movsb", string_copy};
    return 4;
}

#else
static void store_16(bytes_16 *to, bytes_16 value)
{
    *to = value;
}

DEFINE_COPY(cached_128, , bytes_16, store_16, (void)0, 0)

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

static inline void read_lines(unsigned char *to, const unsigned char *from, size_t size,
                              size_t ahead)
{
    bytes_16 seen = {0};
    for (size_t at = 0; at < size; at += 64) {
        if (ahead > 0 && at + ahead < size)
            __builtin_prefetch(from + at + ahead, 0, 2);
        const bytes_16 *line = (const bytes_16 *)(from + at);
        seen |= (line[0] | line[1]) | (line[2] | line[3]);
    }
    memcpy(to, &seen, sizeof seen);
}

static void plain_read(unsigned char *to, const unsigned char *from, size_t size)
{
    read_lines(to, from, size, 0);
}

static void prefetching_read(unsigned char *to, const unsigned char *from, size_t size)
{
    read_lines(to, from, size, PREFETCH_DISTANCE);
}

const cpu_copy cpu_reads[CPU_READ_COUNT] = {{"loads", plain_read},
                                            {"with prefetch", prefetching_read}};

int cpu_copy_passes(void)
{
    return (machine_core_count() + CORES_A_PASS - 1) / CORES_A_PASS;
}

typedef struct shared_copy {
    const cpu_move *move;
    size_t piece_count; /* of one pass */
    size_t ticket_count;
    atomic_size_t next;
} shared_copy;

/* Where a piece of either array starts, on a whole line. */
static size_t piece_start(const shared_copy *work, size_t size, size_t piece)
{
    return (size_t)((uint64_t)((size + LINE - 1) / LINE) * piece / work->piece_count) * LINE;
}

/* A piece of the input that is shorter than the output's comes again from the cache. */
static void move_piece(const shared_copy *work, size_t piece)
{
    const cpu_move *move = work->move;
    const size_t first = piece_start(work, move->from_size, piece);
    const size_t given = piece_start(work, move->from_size, piece + 1) - first;
    const size_t start = piece_start(work, move->to_size, piece);
    const size_t wanted = piece_start(work, move->to_size, piece + 1) - start;
    for (size_t done = 0; done < wanted && given > 0; done += given)
        move->way.copy(move->to + start + done, move->from + first,
                       wanted - done < given ? wanted - done : given);
    if (given > wanted)
        prefetching_read(move->to + start, move->from + first + wanted, given - wanted);
}

/* Threads draw pieces, as stencl's own do, so that none waits for a slow one. */
static void *copy_pieces(void *user)
{
    shared_copy *work = user;
    for (size_t ticket; (ticket = atomic_fetch_add(&work->next, 1)) < work->ticket_count;)
        move_piece(work, ticket % work->piece_count);
    return NULL;
}

bool cpu_move_run(const cpu_move *move, outcome *result)
{
    const int cores = machine_core_count();
    const int helpers = (cores < MAX_THREADS ? cores : MAX_THREADS) - 1;
    const size_t larger = move->to_size > move->from_size ? move->to_size : move->from_size;
    const size_t pieces = (larger + PIECE - 1) / PIECE;
    shared_copy work = {move, pieces, pieces * (size_t)cpu_copy_passes(), 0};
    pthread_t threads[MAX_THREADS];
    int started = 0;
    while (started < helpers && pthread_create(&threads[started], NULL, copy_pieces, &work) == 0)
        started++;
    copy_pieces(&work);
    for (int index = 0; index < started; index++)
        pthread_join(threads[index], NULL);
    return started == helpers || outcome_stop(result, VERDICT_FAILED, "cannot start a thread");
}
