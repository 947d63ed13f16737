/* What every C test starts from: CMocka, assertions on statuses, and a context. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stencl/stencl.h>

/* Fails the test, with the library's message, unless the call gives STENCL_OK. */
#define assert_ok(call) assert_fails(call, STENCL_OK, "")

/* Fails the test unless the call gives `expected`, with `words` in its message. */
#define assert_fails(call, expected, words)                                                        \
    check_status(call, expected, words, #call, __FILE__, __LINE__)

void check_status(stencl_status status, stencl_status expected, const char *words, const char *call,
                  const char *file, int line);

/* STENCL_DEVICE, or else "opencl": a missing driver fails the tests, where "auto" would hide it. */
const char *test_selector(void);

/* A CMocka fixture, for a test or a group, whose state is a context on that device. */
int context_setup(void **state);
int context_teardown(void **state);

#define WITH_CONTEXT(test) cmocka_unit_test_setup_teardown(test, context_setup, context_teardown)

stencl_counters counters_of(stencl_context *context);

#endif
