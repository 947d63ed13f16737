/* The thread's error message. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stencl/status.h>

#if defined(__MINGW32__)
#define PRINTF_LIKE(string, first) __attribute__((format(gnu_printf, string, first)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#else
#define PRINTF_LIKE(string, first)
#endif

/* Sets the message. Its arguments may include the current one. */
void error_set(const char *format, ...) PRINTF_LIKE(1, 2);

/* Between these, the message stays as it is: for work whose failure is no error. They nest. */
void error_mute(void);
void error_unmute(void);

/* Sets the message and gives `status`. A macro, so that analysers see which status it is. */
#define FAIL(status, ...) (error_set(__VA_ARGS__), (stencl_status)(status))
#define FAIL_ARGUMENT(...) FAIL(STENCL_ERROR_ARGUMENT, __VA_ARGS__)
#define FAIL_MEMORY(what) FAIL(STENCL_ERROR_MEMORY, "out of host memory for %s", what)

/* Returns from the calling function if `call` failed. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const stencl_status tried = (call);                                                        \
        if (tried != STENCL_OK)                                                                    \
            return tried;                                                                          \
    } while (0)

/* Refuses a NULL argument by its name. */
#define REQUIRE(pointer) TRY((pointer) ? STENCL_OK : FAIL_ARGUMENT("%s is NULL", #pointer))

/* The same for where a new handle goes. It is NULL after any failure, and so safe to release. */
#define CLEAR_RESULT(place)                                                                        \
    do {                                                                                           \
        REQUIRE(place);                                                                            \
        *(place) = NULL;                                                                           \
    } while (0)

#endif
