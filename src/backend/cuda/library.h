/* NVIDIA's libraries are opened at run time, so that one binary starts on any machine. Each is a
 * struct of pointers, with the names and types that its header gives. The header turns a name such
 * as cuMemAlloc into that of its current version, both in the field and in the string. */
#ifndef BACKEND_CUDA_LIBRARY_H
#define BACKEND_CUDA_LIBRARY_H

#include "base/error.h"
#include "base/os.h"

#define LIBRARY_FIELD(name) __typeof__(name) *(name);
#define LIBRARY_QUOTE(name) #name

/* Fills a field of `table` from `library`, and notes its name in `missing` if it is not there. */
#define LIBRARY_FIND(name)                                                                         \
    table->name = (__typeof__(name) *)library_find(library, LIBRARY_QUOTE(name), &missing);

static inline os_function library_find(void *library, const char *name, const char **missing)
{
    const os_function function = os_library_function(library, name);
    if (!function)
        *missing = name;
    return function;
}

#endif
