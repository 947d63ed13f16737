#include "background_write.h"

static bool write_bytes(const background_writer *writer)
{
    return system_write(writer->file, writer->offset, writer->from, writer->bytes);
}

static void *serve(void *argument)
{
    background_writer *writer = argument;
    pthread_mutex_lock(&writer->lock);
    while (!writer->closing) {
        if (!writer->busy) {
            pthread_cond_wait(&writer->changed, &writer->lock);
            continue;
        }
        pthread_mutex_unlock(&writer->lock);
        const bool written = write_bytes(writer);
        pthread_mutex_lock(&writer->lock);
        writer->failed = !written;
        writer->busy = false;
        pthread_cond_signal(&writer->changed);
    }
    pthread_mutex_unlock(&writer->lock);
    return NULL;
}

static bool await_write(background_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    while (writer->busy)
        pthread_cond_wait(&writer->changed, &writer->lock);
    const bool failed = writer->failed;
    writer->failed = false;
    pthread_mutex_unlock(&writer->lock);
    return !failed || write_bytes(writer); /* once more, since each thread has its own message */
}

static void raise_flag(background_writer *writer, bool *flag)
{
    pthread_mutex_lock(&writer->lock);
    *flag = true;
    pthread_cond_signal(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
}

void background_open(background_writer *writer, const system_file *file, bool threaded)
{
    *writer = (background_writer){
        .file = file, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    writer->threaded = threaded && pthread_create(&writer->thread, NULL, serve, writer) == 0;
}

bool background_write(background_writer *writer, int64_t offset, const void *from, size_t bytes)
{
    if (!await_write(writer))
        return false;
    writer->offset = offset;
    writer->from = from;
    writer->bytes = bytes;
    if (!writer->threaded)
        return write_bytes(writer);
    raise_flag(writer, &writer->busy);
    return true;
}

bool background_close(background_writer *writer)
{
    const bool written = await_write(writer);
    raise_flag(writer, &writer->closing);
    if (writer->threaded)
        pthread_join(writer->thread, NULL);
    pthread_cond_destroy(&writer->changed);
    pthread_mutex_destroy(&writer->lock);
    return written;
}
