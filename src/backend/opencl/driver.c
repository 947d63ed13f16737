#include "backend/opencl/driver.h"

opencl_functions opencl_driver;

static stencl_status load(opencl_functions *table)
{
    /* The application's objects belong to the OpenCL that it calls, which need not be the system's
     * loader: it may link a driver directly, or run under a preloaded one such as Oclgrind. */
    if (!LIBRARY_BIND(NULL, OPENCL_FUNCTIONS, table))
        return STENCL_OK;
    const char *reason = NULL;
    void *library = os_library_open(OPENCL_LIBRARY, &reason);
    if (!library)
        return FAIL(STENCL_ERROR_NO_DEVICE,
                    "no OpenCL driver is installed, or its loader is missing (%s); install your "
                    "GPU's, or PoCL for the CPU (pocl-opencl-icd on Debian and Ubuntu)",
                    reason);
    const char *missing = LIBRARY_BIND(library, OPENCL_FUNCTIONS, table);
    if (missing)
        return FAIL(STENCL_ERROR_NO_DEVICE,
                    "the OpenCL loader is older than version 1.2: it lacks %s", missing);
    return STENCL_OK;
}

stencl_status opencl_start(void)
{
    static bool loaded;
    if (!loaded)
        TRY(load(&opencl_driver));
    loaded = true;
    return STENCL_OK;
}
