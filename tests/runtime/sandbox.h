/* Scratch folders and child processes, for tests of what a process does. */
#ifndef TESTS_SANDBOX_H
#define TESTS_SANDBOX_H

#include <sys/types.h>

/* A CMocka fixture: a new, empty folder that STENCL_CACHE_DIR names. */
int sandbox_setup(void **state);
int sandbox_teardown(void **state);

#define IN_SANDBOX(test) cmocka_unit_test_setup_teardown(test, sandbox_setup, sandbox_teardown)

typedef struct sandbox_path {
    char text[512];
} sandbox_path;

sandbox_path sandbox_file(const char *name);

/* Counts the folder's files that match a pattern, and gives the first to `first` unless NULL. */
int sandbox_count(const char *pattern, sandbox_path *first);

void sandbox_clear(void);

/* Runs `body` in a fork, where a failed assertion aborts. */
pid_t child_start(void (*body)(void));

/* Gives its status as waitpid() does: 0 if it passed. */
int child_finish(pid_t child);

#define assert_child_passes(body) assert_int_equal(child_finish(child_start(body)), 0)

#endif
