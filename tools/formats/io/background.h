/* A job that is done on another thread, again and again, while the caller goes on. */
#ifndef FORMATS_BACKGROUND_H
#define FORMATS_BACKGROUND_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef bool (*background_job)(void *state, int64_t index);

typedef struct background {
    background_job job;
    void *state;
    bool threaded;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;

    bool busy, failed, closing;
    int64_t index;
} background;

/* Unless it is `threaded`, and a thread can be had, each job is done before its call returns. */
void background_open(background *worker, background_job job, void *state, bool threaded);

/* Each of these first waits for the last job, and may report its failure. */
bool background_start(background *worker, int64_t index);
bool background_await(background *worker);
bool background_close(background *worker);

#endif
