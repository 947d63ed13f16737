#include "runtime/rehearsal.h"

#include "base/error.h"
#include "runtime/programs.h"
#include "runtime/watcher.h"

#include <stdlib.h>
#include <string.h>

typedef struct wanted_program {
    struct wanted_program *next;
    hash key;
    program_source source;
    void *binary;
    size_t size;
    char text[];
} wanted_program;

static wanted_program *find(const stencl_context *context, hash key)
{
    wanted_program *wanted = context->wanted_programs;
    while (wanted && !hash_equal(wanted->key, key))
        wanted = wanted->next;
    return wanted;
}

stencl_status rehearsal_note(stencl_context *context, hash key, const program_source *source)
{
    const char *text = source->text;
    if (find(context, key) || programs_is_on_disk(&context->device, text))
        return STENCL_OK;
    const size_t size = strlen(text) + 1;
    wanted_program *wanted = malloc(sizeof *wanted + size);
    if (!wanted)
        return FAIL_MEMORY("a program's source");
    *wanted = (wanted_program){.next = context->wanted_programs, .key = key, .source = *source};
    wanted->source.text = wanted->text;
    memcpy(wanted->text, text, size);
    context->wanted_programs = wanted;
    return STENCL_OK;
}

void *rehearsal_take(stencl_context *context, hash key, size_t *size)
{
    wanted_program *wanted = find(context, key);
    if (!wanted)
        return NULL;
    void *binary = wanted->binary;
    wanted->binary = NULL;
    *size = wanted->size;
    return binary;
}

void rehearsal_clear(stencl_context *context)
{
    while (context->wanted_programs) {
        wanted_program *wanted = context->wanted_programs;
        context->wanted_programs = wanted->next;
        free(wanted->binary);
        free(wanted);
    }
}

static void compile_one(void *data, size_t index)
{
    const stencl_context *context = data;
    wanted_program *wanted = context->wanted_programs;
    for (; index > 0; index--)
        wanted = wanted->next;
    (void)context->device.backend->compile(context->session, &wanted->source, &wanted->binary,
                                           &wanted->size);
}

stencl_status rehearse(stencl_context *context, stencl_status (*work)(void *data), void *data)
{
    if (!context->device.backend->compile || context->is_rehearsing)
        return STENCL_OK;
    rehearsal_clear(context);
    error_mute();
    context->is_rehearsing = true;
    (void)work(data);
    context->is_rehearsing = false;
    size_t count = 0;
    for (const wanted_program *wanted = context->wanted_programs; wanted; wanted = wanted->next)
        count++;
    error_unmute();
    if (count < 2)
        return STENCL_OK;
    TRY(watcher_announce(STENCL_ACTIVITY_COMPILE));
    error_mute();
    workers *pool;
    if (context_workers(context, &pool) == STENCL_OK)
        workers_run(pool, count, compile_one, context);
    error_unmute();
    return STENCL_OK;
}
