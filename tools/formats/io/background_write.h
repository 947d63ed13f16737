/* Writes to a file that go on, one at a time, while the caller prepares the next. */
#ifndef FORMATS_BACKGROUND_WRITE_H
#define FORMATS_BACKGROUND_WRITE_H

#include "os.h"

#include <pthread.h>

typedef struct background_writer {
    const system_file *file;
    bool threaded;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;

    bool busy, failed, closing;
    int64_t offset;
    const void *from;
    size_t bytes;
} background_writer;

/* Unless it is `threaded`, and a thread can be had, each write is done before its call returns. */
void background_open(background_writer *writer, const system_file *file, bool threaded);

/* The bytes must stay as they are until the next call returns, which may report their failure. */
bool background_write(background_writer *writer, int64_t offset, const void *from, size_t bytes);

bool background_close(background_writer *writer);

#endif
