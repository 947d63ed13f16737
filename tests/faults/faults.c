/* The linker's --wrap sends the library's allocations through here. */
#include "faults.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

void *real_malloc(size_t size) REAL(malloc);
void *real_calloc(size_t count, size_t size) REAL(calloc);
void *real_realloc(void *data, size_t size) REAL(realloc);
int real_memalign(void **data, size_t alignment, size_t size) REAL(posix_memalign);
void real_free(void *data) REAL(free);
int real_start(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
               void *data) REAL(pthread_create);

void *watched_malloc(size_t size) WRAPPER(malloc);
void *watched_calloc(size_t count, size_t size) WRAPPER(calloc);
void *watched_realloc(void *data, size_t size) WRAPPER(realloc);
int watched_memalign(void **data, size_t alignment, size_t size) WRAPPER(posix_memalign);
void watched_free(void *data) WRAPPER(free);
int watched_start(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                  void *data) WRAPPER(pthread_create);

static _Atomic fault armed;
static atomic_long countdown;
static atomic_long live;
static atomic_long total;

void fault_arm(fault kind, long nth)
{
    armed = kind;
    countdown = nth;
}

bool fault_struck(void)
{
    return armed != FAULT_NONE && countdown <= 0;
}

static bool strikes(fault kind)
{
    return armed == kind && --countdown == 0;
}

bool fault_lost_device(void)
{
    return armed == FAULT_LOSS && countdown <= 0;
}

bool fault_fails_call(void)
{
    return strikes(FAULT_CALL) || strikes(FAULT_LOSS) || fault_lost_device();
}

bool fault_fails_work(void)
{
    return strikes(FAULT_WORK) || fault_lost_device();
}

long live_allocations(void)
{
    return live;
}

long total_allocations(void)
{
    return total;
}

void *unwatched_allocate(size_t size)
{
    void *data = real_calloc(1, size);
    if (!data)
        abort();
    return data;
}

void unwatched_free(void *data)
{
    real_free(data);
}

static void *counted(void *data)
{
    live += data != NULL;
    total++;
    return data;
}

void *watched_malloc(size_t size)
{
    return strikes(FAULT_ALLOCATION) ? NULL : counted(real_malloc(size));
}

void *watched_calloc(size_t count, size_t size)
{
    return strikes(FAULT_ALLOCATION) ? NULL : counted(real_calloc(count, size));
}

void *watched_realloc(void *data, size_t size)
{
    if (strikes(FAULT_ALLOCATION))
        return NULL;
    live -= data != NULL;
    return counted(real_realloc(data, size));
}

int watched_memalign(void **data, size_t alignment, size_t size)
{
    if (strikes(FAULT_ALLOCATION) || real_memalign(data, alignment, size) != 0)
        return ENOMEM;
    counted(*data);
    return 0;
}

void watched_free(void *data)
{
    live -= data != NULL;
    real_free(data);
}

int watched_start(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                  void *data)
{
    return strikes(FAULT_ALLOCATION) ? EAGAIN : real_start(thread, attributes, run, data);
}
