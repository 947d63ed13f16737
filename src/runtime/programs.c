#include "runtime/programs.h"

#include "base/error.h"
#include "runtime/disk_cache.h"
#include "runtime/rehearsal.h"
#include "runtime/watcher.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct cached_program {
    cached_program *next;
    hash key;
    hash disk_key;
    program built;
    bool unsaved;
    bool launched;
};

static cached_program **bucket(stencl_context *context, hash key)
{
    return &context->programs[key.low % PROGRAM_BUCKETS];
}

cached_program *programs_find(stencl_context *context, hash key)
{
    cached_program *cached = *bucket(context, key);
    while (cached && !hash_equal(cached->key, key))
        cached = cached->next;
    return cached;
}

static hash disk_key(const device *target, const char *text)
{
    const char *const parts[] = {stencl_version(),    target->info.name, target->info.platform,
                                 target->info.driver, target->toolchain, text};
    hash key = {0};
    for (size_t index = 0; index < sizeof parts / sizeof parts[0]; index++)
        hash_add(&key, parts[index], strlen(parts[index]));
    return key;
}

static bool load_from_disk(stencl_context *context, const program_source *source,
                           cached_program *cached)
{
    size_t size;
    void *binary = disk_cache_load(cached->disk_key, &size);
    if (!binary)
        return false;
    error_mute();
    const stencl_status status =
        context->device.backend->build(context->session, source, binary, size, &cached->built);
    error_unmute();
    free(binary);
    return status == STENCL_OK;
}

/* Before it is compiled, so that a text that the compiler refuses is there too. */
static stencl_status dump(const backend *table, const program_source *source)
{
    const char *path = os_environment("STENCL_DUMP_DIR");
    if (!path || !*path || !source->text)
        return STENCL_OK;
    const size_t size = strlen(source->text);
    hash key = {0};
    hash_add(&key, source->text, size);
    char name[128];
    snprintf(name, sizeof name, "%s-%s-%016" PRIx64 ".cl", table->name, source->kernels[0],
             key.low);
    os_folder folder;
    bool is_written = os_folder_open(path, &folder);
    if (is_written) {
        is_written = os_folder_write(&folder, name, source->text, size);
        os_folder_close(&folder);
    }
    return is_written ? STENCL_OK
                      : FAIL_ARGUMENT("STENCL_DUMP_DIR is %s, and must be a folder that only you "
                                      "can write to",
                                      path);
}

static stencl_status compile_and_load(stencl_context *context, const program_source *source,
                                      cached_program *cached)
{
    const backend *table = context->device.backend;
    size_t size = 0;
    void *binary = rehearsal_take(context, cached->key, &size);
    if (!binary)
        TRY(table->compile(context->session, source, &binary, &size));
    const stencl_status status =
        table->build(context->session, source, binary, size, &cached->built);
    if (status == STENCL_OK)
        disk_cache_store(cached->disk_key, binary, size);
    free(binary);
    return status;
}

static bool uses_disk(const device *target)
{
    return target->backend->compile || (target->backend->save && !target->keeps_own_cache);
}

static stencl_status obtain(stencl_context *context, const program_source *source,
                            cached_program *cached)
{
    const backend *table = context->device.backend;
    TRY(dump(table, source));
    if (uses_disk(&context->device)) {
        cached->disk_key = disk_key(&context->device, source->text);
        if (load_from_disk(context, source, cached)) {
            context->counters.disk_hits++;
            return STENCL_OK;
        }
    }
    TRY(source->text ? watcher_announce(STENCL_ACTIVITY_COMPILE) : STENCL_OK);
    TRY(table->compile ? compile_and_load(context, source, cached)
                       : table->build(context->session, source, NULL, 0, &cached->built));
    context->counters.compiles += source->text != NULL;
    cached->unsaved = uses_disk(&context->device) && !table->compile;
    context->unsaved_programs += cached->unsaved;
    return STENCL_OK;
}

bool programs_is_on_disk(const device *target, const char *text)
{
    size_t size;
    void *binary = disk_cache_load(disk_key(target, text), &size);
    const bool is_there = binary != NULL;
    free(binary);
    return is_there;
}

stencl_status programs_add(stencl_context *context, hash key, const program_source *source,
                           cached_program **added)
{
    *added = NULL;
    if (is_rehearsing(context))
        return rehearsal_note(context, key, source);
    cached_program *cached = calloc(1, sizeof *cached);
    if (!cached)
        return FAIL_MEMORY("a program");
    cached->key = key;
    const bool has_driver = context->device.backend->has_driver;
    if (has_driver)
        os_signals_save();
    const stencl_status status = obtain(context, source, cached);
    if (has_driver)
        os_signals_restore();
    if (status != STENCL_OK) {
        free(cached);
        return status;
    }
    cached->next = *bucket(context, key);
    *bucket(context, key) = cached;
    *added = cached;
    return STENCL_OK;
}

size_t programs_group_limit(const cached_program *cached, int kernel)
{
    return cached->built.max_group_size[kernel];
}

size_t programs_group_size(const device *target, const cached_program *cached, int kernel,
                           size_t wanted)
{
    while (wanted > 1 && (wanted > programs_group_limit(cached, kernel) ||
                          wanted > target->max_group_size || wanted > target->max_group_shape[0]))
        wanted /= 2;
    return wanted;
}

/* Some drivers abort on a launch beyond their limits. */
static stencl_status check_launch(const device *target, size_t kernel_limit, const launch *work)
{
    size_t items = 1;
    for (int axis = 0; axis < 3; axis++) {
        items *= work->group_shape[axis];
        if (work->group_shape[axis] > target->max_group_shape[axis] ||
            work->group_count[axis] > target->max_group_count[axis])
            return FAIL(
                STENCL_ERROR_UNSUPPORTED,
                "a launch has %zu groups of %zu items along axis %d, and %s allows %zu of %zu",
                work->group_count[axis], work->group_shape[axis], axis, target->info.name,
                target->max_group_count[axis], target->max_group_shape[axis]);
    }
    const size_t limit =
        kernel_limit < target->max_group_size ? kernel_limit : target->max_group_size;
    if (items == 0 || items > limit)
        return FAIL(STENCL_ERROR_UNSUPPORTED,
                    "a launch has groups of %zu items, and %s allows this kernel %zu", items,
                    target->info.name, limit);
    const size_t bytes = (size_t)work->buffer_count * sizeof(uint64_t) + work->argument_size;
    if (bytes > target->max_argument_bytes)
        return FAIL(STENCL_ERROR_UNSUPPORTED,
                    "a launch has %zu bytes of arguments, and %s allows %zu", bytes,
                    target->info.name, target->max_argument_bytes);
    return STENCL_OK;
}

stencl_status programs_launch(stencl_context *context, cached_program *cached, const launch *work)
{
    if (work->group_count[0] == 0 || work->group_count[1] == 0 || work->group_count[2] == 0)
        return STENCL_OK;
    TRY(check_launch(&context->device, programs_group_limit(cached, work->kernel), work));
    TRY(context->device.backend->launch(context->session, &cached->built, work));
    context->counters.launches++;
    cached->launched = true;
    return STENCL_OK;
}

static void save(stencl_context *context, cached_program *cached)
{
    cached->unsaved = false;
    context->unsaved_programs--;
    /* Asking for the binary can cost as much as a compile. */
    if (!disk_cache_usable())
        return;
    void *binary = NULL;
    size_t size = 0;
    error_mute();
    if (context->device.backend->save(context->session, &cached->built, &binary, &size) ==
            STENCL_OK &&
        binary)
        disk_cache_store(cached->disk_key, binary, size);
    error_unmute();
    free(binary);
}

/* PoCL compiles again at the first launch, and a binary taken afterwards holds that work too. */
void programs_save(stencl_context *context)
{
    for (int index = 0; index < PROGRAM_BUCKETS; index++)
        for (cached_program *cached = context->programs[index]; cached; cached = cached->next)
            if (cached->unsaved && cached->launched)
                save(context, cached);
}

void programs_close(stencl_context *context)
{
    rehearsal_clear(context);
    for (int index = 0; index < PROGRAM_BUCKETS; index++) {
        while (context->programs[index]) {
            cached_program *cached = context->programs[index];
            context->programs[index] = cached->next;
            if (cached->unsaved)
                save(context, cached);
            context->device.backend->discard(context->session, &cached->built);
            free(cached);
        }
    }
}
