#include "base/workers.h"

#include "base/error.h"
#include "base/os.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A solver's loops follow each other within microseconds, and waking a thread takes tens. */
enum { YIELDS_BEFORE_SLEEP = 200 };

struct workers {
    os_mutex mutex;
    os_condition posted;
    os_condition finished;
    atomic_uint loops; /* posted so far */
    atomic_uint busy;  /* helpers inside the current loop */
    bool open;         /* helpers may still join it */
    bool stopping;

    void (*task)(void *data, size_t index);
    void *data;
    size_t count;
    atomic_size_t next;

    int helpers;
    int started;
    os_thread threads[];
};

static void take_tasks(workers *pool)
{
    for (size_t index; (index = atomic_fetch_add(&pool->next, 1)) < pool->count;)
        pool->task(pool->data, index);
}

static void help(void *data)
{
    workers *pool = data;
    for (unsigned seen = 0;;) {
        for (int turn = 0; turn < YIELDS_BEFORE_SLEEP && pool->loops == seen; turn++)
            os_thread_yield();
        os_mutex_lock(&pool->mutex);
        while (pool->loops == seen)
            os_condition_wait(&pool->posted, &pool->mutex);
        seen = pool->loops;
        const bool stopping = pool->stopping;
        const bool joined = pool->open;
        pool->busy += joined;
        os_mutex_unlock(&pool->mutex);
        if (stopping)
            return;
        if (!joined)
            continue;
        take_tasks(pool);
        os_mutex_lock(&pool->mutex);
        if (--pool->busy == 0)
            os_condition_wake_all(&pool->finished);
        os_mutex_unlock(&pool->mutex);
    }
}

static void post(workers *pool, bool stopping)
{
    os_mutex_lock(&pool->mutex);
    pool->stopping = stopping;
    pool->open = !stopping;
    pool->loops++;
    os_condition_wake_all(&pool->posted);
    os_mutex_unlock(&pool->mutex);
}

stencl_status workers_limit(int *count)
{
    *count = os_cpu_count();
    const char *given = os_environment("STENCL_THREADS");
    if (!given || !*given)
        return STENCL_OK;
    const long wanted = strtol(given, NULL, 10);
    if (wanted < 1 || given[strspn(given, "0123456789")])
        return FAIL_ARGUMENT("STENCL_THREADS is \"%s\", and must be a positive whole number",
                             given);
    if (wanted < *count)
        *count = (int)wanted;
    return STENCL_OK;
}

stencl_status workers_create(int count, workers **pool)
{
    const int helpers = count > 1 ? count - 1 : 0;
    workers *made = calloc(1, sizeof *made + (size_t)helpers * sizeof made->threads[0]);
    if (!made)
        return FAIL_MEMORY("a pool of threads");
    os_mutex_init(&made->mutex);
    os_condition_init(&made->posted);
    os_condition_init(&made->finished);
    made->helpers = helpers;
    *pool = made;
    return STENCL_OK;
}

void workers_destroy(workers *pool)
{
    if (!pool)
        return;
    post(pool, true);
    for (int index = 0; index < pool->started; index++)
        os_thread_join(&pool->threads[index]);
    os_condition_destroy(&pool->finished);
    os_condition_destroy(&pool->posted);
    os_mutex_destroy(&pool->mutex);
    free(pool);
}

static void start_helpers(workers *pool, size_t tasks)
{
    while (pool->started < pool->helpers && (size_t)pool->started + 1 < tasks) {
        os_thread *thread = &pool->threads[pool->started];
        *thread = (os_thread){.run = help, .data = pool};
        if (os_thread_start(thread))
            pool->started++;
        else
            pool->helpers = pool->started;
    }
}

void workers_run(workers *pool, size_t count, void (*task)(void *data, size_t index), void *data)
{
    start_helpers(pool, count);
    if (count < 2 || pool->started == 0) {
        for (size_t index = 0; index < count; index++)
            task(data, index);
        return;
    }
    pool->task = task;
    pool->data = data;
    pool->count = count;
    pool->next = 0;
    post(pool, false);
    take_tasks(pool);

    for (int turn = 0; turn < YIELDS_BEFORE_SLEEP && pool->busy > 0; turn++)
        os_thread_yield();
    os_mutex_lock(&pool->mutex);
    pool->open = false;
    while (pool->busy > 0)
        os_condition_wait(&pool->finished, &pool->mutex);
    os_mutex_unlock(&pool->mutex);
}
