#include "support.h"

#include <stdlib.h>
#include <string.h>

void check_status(stencl_status status, stencl_status expected, const char *words, const char *call,
                  const char *file, int line)
{
    const char *message = status == STENCL_OK ? "" : stencl_error_message();
    if (status == expected && strstr(message, words))
        return;
    print_error("%s\n  gave status %d \"%s\"\n  expected %d \"%s\"\n", call, status, message,
                expected, words);
    _fail(file, line);
}

const char *test_selector(void)
{
    const char *selector = getenv("STENCL_DEVICE");
    return selector && *selector ? selector : "opencl";
}

int context_setup(void **state)
{
    stencl_context *context;
    if (stencl_context_create(test_selector(), &context) != STENCL_OK) {
        print_error("%s\n", stencl_error_message());
        return -1;
    }
    *state = context;
    return 0;
}

int context_teardown(void **state)
{
    stencl_context_release(*state);
    return 0;
}

stencl_counters counters_of(stencl_context *context)
{
    stencl_counters counters = {.struct_size = sizeof counters};
    assert_ok(stencl_context_counters(context, &counters));
    return counters;
}
