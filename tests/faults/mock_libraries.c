/* How the library comes to find the mocks in place of the real drivers. */
#include "backend/opencl/driver.h"
#include "faults.h"
#include "machine.h"

#ifdef MOCK_CUDA
#include "backend/cuda/compiler.h"
#include "backend/cuda/driver.h"

#include <nvrtc.h>
#endif

/* A library's handle is its list of these, which a NULL name ends. */
typedef struct symbol {
    const char *name;
    os_function function;
} symbol;

#define EXPORT(function) {LIBRARY_QUOTE(function), (os_function)(function)},

static symbol icd_loader[] = {OPENCL_FUNCTIONS(EXPORT){0}};
#ifdef MOCK_CUDA
static symbol libcuda[] = {DRIVER_FUNCTIONS(EXPORT){0}};
static symbol nvrtc[] = {COMPILER_FUNCTIONS(EXPORT){0}};
#endif

void *open_mock(const char *name, const char **reason) WRAPPER(os_library_open);
os_function find_mock(void *library, const char *name) WRAPPER(os_library_function);

void *open_mock(const char *name, const char **reason)
{
    *reason = "no such file";
    if (strcmp(name, OPENCL_LIBRARY) == 0)
        return machine.lacks_icd_loader ? NULL : icd_loader;
#ifdef MOCK_CUDA
    if (strcmp(name, DRIVER_LIBRARY) == 0)
        return machine.lacks_libcuda ? NULL : libcuda;
    if (strcmp(name, "libnvrtc.so.13") == 0)
        return machine.lacks_nvrtc ? NULL : nvrtc;
#endif
    return NULL;
}

os_function find_mock(void *library, const char *name)
{
    if (machine.lacks_function && strcmp(name, machine.lacks_function) == 0)
        return NULL;
    if (!library && machine.process_has_opencl)
        library = icd_loader;
    for (const symbol *next = library; next && next->name; next++)
        if (strcmp(name, next->name) == 0)
            return next->function;
    return NULL;
}
