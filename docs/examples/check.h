/* How these examples stop at a failed call. */
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <stencl/stencl.h>

#include <stdio.h>
#include <stdlib.h>

static inline void check(stencl_status status)
{
    if (status != STENCL_OK) {
        (void)fprintf(stderr, "%s\n", stencl_error_message());
        exit(EXIT_FAILURE);
    }
}

#endif
