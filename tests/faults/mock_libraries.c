#include "mock_libraries.h"

#include "backend/opencl/driver.h"
#include "faults.h"
#include "machine.h"

#ifdef MOCK_CUDA
#include "backend/cuda/driver.h"
#endif

#include <stdio.h>

static symbol icd_loader[] = {OPENCL_FUNCTIONS(EXPORT){0}};
#ifdef MOCK_CUDA
static symbol libcuda[] = {DRIVER_FUNCTIONS(EXPORT){0}};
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
    return mock_nvrtc_open(name);
#else
    return NULL;
#endif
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

#ifdef MOCK_CUDA
bool locate_mock(os_function inside, char folder[OS_PATH_SIZE]) WRAPPER(os_library_folder);

bool locate_mock(os_function inside, char folder[OS_PATH_SIZE])
{
    const char *found = mock_nvrtc_folder(inside);
    return snprintf(folder, OS_PATH_SIZE, "%s", found ? found : machine.own_folder) < OS_PATH_SIZE;
}
#endif
