/* Everything that goes to standard error: messages, and the progress bar. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <stencl/status.h>

#ifdef __GNUC__
#define LIKE_PRINTF __attribute__((format(printf, 1, 2)))
#else
#define LIKE_PRINTF
#endif

/* An exit status. Whoever returns a bad one has already said why. */
typedef enum outcome { DONE = 0, FAILED = 1, WRONG_USAGE = 2 } outcome;

void note(const char *format, ...) LIKE_PRINTF;

/* Each says why, and is that outcome. */
#define FAIL(...) (note(__VA_ARGS__), (outcome)FAILED)
#define MISUSE(...) (note(__VA_ARGS__), (outcome)WRONG_USAGE)
#define FAIL_FOR_FILE() FAIL("%s", image_error())
#define FAIL_FOR_MEMORY() FAIL("out of memory")

/* The outcome of a library call about `subject`, which may be NULL. An argument that the library
 * refuses came from the command line, so it is wrong usage. */
outcome library_outcome(stencl_status status, const char *subject);

/* One bar covers all files. This says which of them is next. From the first on, a terminal is told,
 * once, if a compile takes over a second. */
void progress_select(int file, int file_count);

/* Draws the bar with `fraction` of this file done, if standard error is a terminal and the work is
 * taking long. */
void progress_show(const char *label, double fraction);

void progress_erase(void);

#endif
