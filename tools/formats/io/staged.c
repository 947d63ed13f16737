#include "staged.h"

#include "header.h"
#include "image.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define NAME_SIZE 4200

/* Static, so that a signal handler on any thread can go through them with no lock. */
static struct staged_name {
    atomic_bool taken;
    atomic_bool on_disk;
    char path[NAME_SIZE];
} names[32];

static bool choose_name(char path[NAME_SIZE], const char *destination)
{
    static atomic_uint counter;
    do {
        if (snprintf(path, NAME_SIZE, "%.*s.stencl-%ld-%u.tmp",
                     (int)system_folder_length(destination), destination, system_process_id(),
                     atomic_fetch_add(&counter, 1)) >= NAME_SIZE)
            return FAILURE("the path is too long");
    } while (system_exists(path));
    return true;
}

bool staged_create(staged_file *staged, const char *path)
{
    staged->destination = system_destination(path);
    if (!staged->destination)
        return false;
    for (size_t i = 0; i < COUNT_OF(names) && !staged->name; i++)
        if (!atomic_exchange(&names[i].taken, true))
            staged->name = &names[i];
    if (!staged->name)
        return FAILURE("too many files are being written at once");
    if (!choose_name(staged->name->path, staged->destination))
        return false;
    /* Set first, so that no moment is left in which a signal would miss the file. */
    staged->name->on_disk = true;
    staged->name->on_disk = system_create(&staged->file, staged->name->path, staged->destination);
    return staged->name->on_disk;
}

typedef struct scratch_request {
    system_file *file;
    char path[NAME_SIZE];
} scratch_request;

static bool create_unnamed(void *argument)
{
    scratch_request *request = argument;
    if (!system_create(request->file, request->path, request->path))
        return false;
    system_remove(request->path);
    return true;
}

bool staged_scratch(system_file *file, const char *beside)
{
    scratch_request request = {.file = file};
    char *real = system_follow_link(beside);
    const bool named = real && choose_name(request.path, real);
    free(real);
    return named && system_uninterrupted(create_unnamed, &request);
}

static bool put_in_place(const staged_file *staged)
{
    if (!system_rename(staged->name->path, staged->destination))
        return false;
    staged->name->on_disk = false;
    return true;
}

/* The old data is kept aside until the new header is in place. */
static bool put_pair_in_place(void *argument)
{
    staged_file *const *pair = argument;
    const char *data = pair[1]->destination;
    char aside[NAME_SIZE];
    const bool replacing = system_exists(data);
    if (replacing && !(choose_name(aside, data) && system_rename(data, aside)))
        return false;
    const bool done = put_in_place(pair[1]) && put_in_place(pair[0]);
    if (done && replacing)
        system_remove(aside);
    else if (replacing)
        system_rename(aside, data);
    else if (!done)
        system_remove(data);
    return done;
}

bool staged_commit(staged_file *header, staged_file *data)
{
    if (!system_close(&header->file) || !system_close(&data->file))
        return false;
    staged_file *pair[] = {header, data};
    return data->name ? system_uninterrupted(put_pair_in_place, (void *)pair)
                      : put_in_place(header);
}

void staged_release(staged_file *staged)
{
    system_close(&staged->file);
    if (staged->name) {
        if (staged->name->on_disk)
            system_remove(staged->name->path);
        staged->name->on_disk = false;
        staged->name->taken = false;
    }
    free(staged->destination);
    *staged = (staged_file){0};
}

void image_remove_unfinished(void)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].on_disk)
            system_remove(names[i].path);
}
