/* Where a result goes, slab by slab: its file, or a picture of it, and the preview. */
#ifndef CLI_SINK_H
#define CLI_SINK_H

#include "commands.h"

typedef struct sink sink;

typedef struct product {
    image_info info;
    bool is_signed; /* a picture has mid-grey at 0 even if no value is below it */
    /* Calls sink_write() for all of the result. It runs twice for a picture with no fixed range. */
    outcome (*produce)(void *state, sink *output);
    void *state;
    /* May be NULL. A pass over the input that comes first, and writes nothing. */
    outcome (*survey)(void *state, sink *output);
    int survey_length; /* roughly, in passes; 0 if there is none */
} product;

/* Writes the task's output. If that fails, an older file of that name stays as it was. */
outcome sink_deliver(const task *job, const product *result);

/* As image_write(), for whole pixels. */
outcome sink_write(sink *output, int64_t first, int64_t count, const void *slab);

/* For a survey that has done this share of its work. */
void sink_show_progress(const sink *output, double share);

/* What --max-memory leaves for slabs, beside the sink's buffers and `held` bytes of others. */
outcome sink_spare_memory(sink *output, uint64_t held, uint64_t *spare);

/* After that, fails by naming the least --max-memory that would leave `needed` bytes. */
outcome sink_refuse_memory(const sink *output, uint64_t needed);

#endif
