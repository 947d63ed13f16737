/* The thread's error message. The cause is set first, and callers put names before it. */
#ifndef SUPPORT_FAILURE_H
#define SUPPORT_FAILURE_H

#include <stdbool.h>
#include <stddef.h>

#if defined(__MINGW32__)
#define FORMAT_CHECKED(string, first) __attribute__((format(gnu_printf, string, first)))
#elif defined(__GNUC__)
#define FORMAT_CHECKED(string, first) __attribute__((format(printf, string, first)))
#else
#define FORMAT_CHECKED(string, first)
#endif

void failure_set(const char *format, ...) FORMAT_CHECKED(1, 2);

/* One printable line. */
const char *failure_message(void);

/* Sets the message and gives false. A macro, so that analysers see the value. */
#define FAILURE(...) (failure_set(__VA_ARGS__), false)

/* Puts "name: " before the message, and gives false. */
bool failure_in(const char *name);

/* For a build that lacks the library which `what` needs. Gives false. */
bool failure_without(const char *library, const char *what);

/* Zeroed memory, or NULL with the message set. */
void *allocate_or_fail(size_t bytes);

/* Makes room for one more in a list of `count` items that only ever grew by this call. `list` is
 * the address of the pointer to them. */
bool grow_or_fail(void *list, size_t count, size_t item_size);

/* The first `length` bytes of `start` and then all of `end`, in new memory. */
char *join_or_fail(const char *start, size_t length, const char *end);

#endif
