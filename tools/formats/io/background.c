#include "background.h"

#include "os.h"

static bool do_job(const background *worker)
{
    return worker->job(worker->state, worker->index);
}

static void *serve(void *argument)
{
    background *worker = argument;
    pthread_mutex_lock(&worker->lock);
    while (!worker->closing) {
        if (!worker->busy) {
            pthread_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        pthread_mutex_unlock(&worker->lock);
        const bool done = do_job(worker);
        pthread_mutex_lock(&worker->lock);
        worker->failed = !done;
        worker->busy = false;
        pthread_cond_signal(&worker->changed);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

bool background_await(background *worker)
{
    pthread_mutex_lock(&worker->lock);
    while (worker->busy)
        pthread_cond_wait(&worker->changed, &worker->lock);
    const bool failed = worker->failed;
    worker->failed = false;
    pthread_mutex_unlock(&worker->lock);
    return !failed || do_job(worker); /* once more, since each thread has its own message */
}

static void raise_flag(background *worker, bool *flag)
{
    pthread_mutex_lock(&worker->lock);
    *flag = true;
    pthread_cond_signal(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

static bool start_thread(void *argument)
{
    background *worker = argument;
    return pthread_create(&worker->thread, NULL, serve, worker) == 0;
}

void background_open(background *worker, background_job job, void *state, bool threaded)
{
    *worker = (background){.job = job,
                           .state = state,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER};
    /* The thread never takes a signal, so that the caller can still hold one back. */
    worker->threaded = threaded && system_uninterrupted(start_thread, worker);
}

bool background_start(background *worker, int64_t index)
{
    if (!background_await(worker))
        return false;
    worker->index = index;
    if (!worker->threaded)
        return do_job(worker);
    raise_flag(worker, &worker->busy);
    return true;
}

bool background_close(background *worker)
{
    const bool done = background_await(worker);
    raise_flag(worker, &worker->closing);
    if (worker->threaded)
        pthread_join(worker->thread, NULL);
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->lock);
    return done;
}
