#include "machine.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int machine_core_count(void)
{
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (int)count : 1;
}

machine_function machine_cuda_function(const char *name)
{
    /* The library keeps the driver loaded for as long as it has a context on it. */
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver)
        return NULL;
    void *symbol = dlsym(driver, name);
    dlclose(driver);
    machine_function function;
    memcpy(&function, &symbol, sizeof function);
    return function;
}

bool machine_reset_peak_memory(void)
{
    FILE *file = fopen("/proc/self/clear_refs", "w");
    if (!file)
        return false;
    const bool written = fputs("5", file) >= 0;
    return fclose(file) == 0 && written;
}

bool machine_peak_memory(double *bytes)
{
    static const char key[] = "VmHWM:";
    FILE *file = fopen("/proc/self/status", "r");
    if (!file)
        return false;
    char line[256];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, key, sizeof key - 1) == 0;
    if (found)
        *bytes = 1024.0 * (double)strtoull(line + sizeof key - 1, NULL, 10);
    (void)fclose(file);
    return found;
}
