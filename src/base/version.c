#include <stencl/status.h>

const char *stencl_version(void)
{
    return STENCL_VERSION;
}
