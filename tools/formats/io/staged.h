/* Files that are written beside their name, and renamed when they are whole. */
#ifndef FORMATS_STAGED_H
#define FORMATS_STAGED_H

#include "os.h"

/* All zero is one that was never created. */
typedef struct staged_file {
    system_file file;
    char *destination;
    struct staged_name *name;
} staged_file;

bool staged_create(staged_file *staged, const char *path);

/* A file with no name, which lasts until it is closed, in the folder of `beside`. */
bool staged_scratch(system_file *file, const char *beside);

/* Renames `header`, and `data` if it was created: both or neither. */
bool staged_commit(staged_file *header, staged_file *data);

/* Frees it, and removes the file unless it was committed. */
void staged_release(staged_file *staged);

#endif
