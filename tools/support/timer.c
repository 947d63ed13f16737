#include "timer.h"

#include "os.h"

#include <pthread.h>
#include <time.h>

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t stopped;
    pthread_t thread;
    bool is_started;
    struct timespec deadline;
    void (*ring)(void);
} timer = {.mutex = PTHREAD_MUTEX_INITIALIZER, .stopped = PTHREAD_COND_INITIALIZER};

static void *wait_and_ring(void *unused)
{
    pthread_mutex_lock(&timer.mutex);
    while (timer.ring && pthread_cond_timedwait(&timer.stopped, &timer.mutex, &timer.deadline) == 0)
        continue;
    if (timer.ring)
        timer.ring();
    pthread_mutex_unlock(&timer.mutex);
    return unused;
}

static bool start_thread(void *unused)
{
    return pthread_create(&timer.thread, NULL, wait_and_ring, unused) == 0;
}

void timer_start(int seconds, void (*ring)(void))
{
    if (timer.is_started)
        return;
    clock_gettime(CLOCK_REALTIME, &timer.deadline);
    timer.deadline.tv_sec += seconds;
    timer.ring = ring;
    /* The thread inherits the mask, and so takes none of the process's signals. */
    timer.is_started = system_uninterrupted(start_thread, NULL);
}

void timer_stop(void)
{
    if (!timer.is_started)
        return;
    pthread_mutex_lock(&timer.mutex);
    timer.ring = NULL;
    pthread_cond_signal(&timer.stopped);
    pthread_mutex_unlock(&timer.mutex);
    pthread_join(timer.thread, NULL);
    timer.is_started = false;
}
