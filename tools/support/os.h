/* The tools' calls to the operating system. Failures set failure_message(). */
#ifndef SUPPORT_OS_H
#define SUPPORT_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zero is a closed file. */
typedef struct system_file {
    bool open;
    int descriptor;
    int64_t size; /* when it was opened */
} system_file;

/* Opens a regular file for reading. */
bool system_open(system_file *file, const char *path);

/* Creates a new file, with the permissions of the file `like` if there is one. */
bool system_create(system_file *file, const char *path, const char *like);

/* Claims disk space, where the system can, so that a full disk shows before the work is done. */
bool system_reserve(const system_file *file, int64_t bytes);

/* Both move all of the bytes, or fail. */
bool system_read(const system_file *file, int64_t offset, void *to, size_t bytes);
bool system_write(const system_file *file, int64_t offset, const void *from, size_t bytes);

bool system_close(system_file *file);

/* The name to rename onto so as to write `path`, in new memory: symbolic links are followed.
 * Fails if something is there that is not a writable regular file. */
char *system_destination(const char *path);

/* The path that a symbolic link leads to, or else `path` itself, in new memory. */
char *system_follow_link(const char *path);

bool system_exists(const char *path);
bool system_same_file(const char *one, const char *other); /* false unless both exist */
bool system_rename(const char *from, const char *to);
void system_remove(const char *path); /* async-signal-safe */

/* The length of the folder at the start of `path`, with its last separator. */
size_t system_folder_length(const char *path);
bool system_is_absolute(const char *path);

/* Memory for free() that starts on a cache line, and is on huge pages where it can be. */
void *system_allocate_large(size_t bytes);

long system_process_id(void);

/* Calls `step` with this thread's signals held back, and gives its result. */
bool system_uninterrupted(bool (*step)(void *argument), void *argument);

/* Makes Ctrl-C and the like call `clean_up` before they end the process. */
void system_catch_signals(void (*clean_up)(void));

/* Keeps the numbers of closed standard streams from going to files, which would get their text. */
bool system_hold_standard_streams(void);

/* All zero is an empty list. */
typedef struct system_names {
    char **names;
    size_t count;
} system_names;

/* The list takes `name`, also on failure. NULL fails, and keeps the message. */
bool system_add_name(system_names *list, char *name);
void system_free_names(system_names *list);

/* Adds the paths of what is in the folder, but for folders and hidden files. */
bool system_list_files(const char *folder, system_names *paths);

bool system_errors_go_to_terminal(void);
bool system_is_folder(const char *path);
bool system_make_folder(const char *path);

#endif
