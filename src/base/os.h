/* Everything that the library asks of the operating system. */
#ifndef BASE_OS_H
#define BASE_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Threads. */

#ifdef _WIN32
typedef void *os_mutex;
typedef void *os_condition;
typedef void *os_thread_handle;
#define OS_MUTEX_INIT NULL
#else
#include <pthread.h>
typedef pthread_mutex_t os_mutex;
typedef pthread_cond_t os_condition;
typedef pthread_t os_thread_handle;
#define OS_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#endif

void os_mutex_init(os_mutex *mutex);
void os_mutex_destroy(os_mutex *mutex);
void os_mutex_lock(os_mutex *mutex);
void os_mutex_unlock(os_mutex *mutex);

void os_condition_init(os_condition *condition);
void os_condition_destroy(os_condition *condition);
void os_condition_wait(os_condition *condition, os_mutex *mutex);
void os_condition_wake_all(os_condition *condition);

/* The caller sets `run` and `data`, and keeps the struct in place until the join. */
typedef struct os_thread {
    void (*run)(void *data);
    void *data;
    os_thread_handle handle;
} os_thread;

bool os_thread_start(os_thread *thread);
void os_thread_join(os_thread *thread);
void os_thread_yield(void);

/* The machine. */

int os_cpu_count(void);         /* that this process may run on */
uint64_t os_memory_bytes(void); /* physical; 0 if unknown */
size_t os_cache_bytes(void);    /* of the largest CPU cache; 0 if unknown */

/* The smallest that any system has. */
enum { PAGE_BYTES = 4096 };

/* Aligned to a cache line and, when large, on huge pages. NULL if there is no memory. */
void *os_allocate_aligned(size_t size);
void *os_allocate_pages(size_t size); /* the same, in pages that hold nothing else */
void os_free_aligned(void *data);

/* The process. */

/* NULL if the variable is not set. */
const char *os_environment(const char *name);

/* As strtod() in the C locale. `end` may be NULL. */
double os_parse_number(const char *string, const char **end);

/* Never 0, and differs in the child of a fork. It makes no system call. */
unsigned os_process_epoch(void);

/* Drivers replace signal handlers. Between these two calls they may; afterwards the application has
 * its own again. Pairs may overlap across threads, but do not nest. */
void os_signals_save(void);
void os_signals_restore(void);

/* Shared libraries. base/library.h makes tables of their functions. */

enum { OS_PATH_SIZE = 4096 };

typedef void (*os_function)(void);

/* A library stays loaded for good. On failure, `reason` is valid until the thread's next call. */
void *os_library_open(const char *name, const char **reason);

/* With a NULL library, it gives the function that a direct call would reach, if there is one. */
os_function os_library_function(void *library, const char *name);

/* The folder of the library or program that holds the function, with a separator at its end. */
bool os_library_folder(os_function inside, char folder[OS_PATH_SIZE]);

/* Visits each `root` + `rest` until a visit gives true, and then gives true. On POSIX systems a `*`
 * in `rest` stands for the names that are there. */
bool os_find_path(const char *root, const char *rest, bool (*visit)(void *data, const char *path),
                  void *data);

/* Files, for the cache. */

typedef struct os_folder {
#ifdef _WIN32
    char path[OS_PATH_SIZE];
#else
    int descriptor;
#endif
} os_folder;

typedef struct os_file {
    const char *name;
    uint64_t size;
    int64_t age; /* in seconds since it was written or read */
} os_file;

/* Where this user's caches go. False if there is no such place. */
bool os_cache_home(char path[OS_PATH_SIZE]);

/* Opens the folder, making it if need be. False too if another user could write to it. */
bool os_folder_open(const char *path, os_folder *folder);
void os_folder_close(os_folder *folder);

/* Gives a malloc'd copy of a file of at most `limit` bytes that no other user could have written,
 * and resets its age. NULL on any trouble. */
void *os_folder_read(const os_folder *folder, const char *name, size_t limit, size_t *size);

/* Writes NAME.*.part and renames it, so that a reader sees a whole file or none. */
bool os_folder_write(const os_folder *folder, const char *name, const void *data, size_t size);

void os_folder_remove(const os_folder *folder, const char *name);
void os_folder_list(const os_folder *folder, void (*visit)(void *data, const os_file *file),
                    void *data);

#endif
