/* The self-test on the host back end, with the kernels of each instruction set that this CPU has.
 * It needs neither CMocka nor the command, so it builds wherever the library does. */
#include "backend/host/kernels.h"
#include "selftest.h"

#include <stdio.h>
#include <string.h>

int main(void)
{
    int failures = 0;
    stencl_device_info last = {0};
    for (host_vector_limit = 16; host_vector_limit <= 64; host_vector_limit *= 2) {
        stencl_context *context;
        stencl_device_info info = {.struct_size = sizeof info};
        if (stencl_context_create("host", &context) || stencl_context_device(context, &info)) {
            puts(stencl_error_message());
            return 1;
        }
        if (strcmp(info.name, last.name) != 0) {
            puts(info.name);
            failures += selftest_run(context);
        }
        last = info;
        stencl_context_release(context);
    }
    return failures != 0;
}
