/* Vendors' libraries are opened at run time, so that one binary starts on any machine. Each is a
 * struct of pointers, with the names and types that its header gives. A header may turn a name such
 * as cuMemAlloc into that of its current version, both in the field and in the string. */
#ifndef BASE_LIBRARY_H
#define BASE_LIBRARY_H

#include "base/os.h"

#include <string.h>

/* A list of functions is a macro FUNCTIONS(X) that applies X to each name. */
#define LIBRARY_FIELD(name) __typeof__(name) *(name);
#define LIBRARY_NAME(name) LIBRARY_QUOTE(name),
#define LIBRARY_QUOTE(name) #name

/* Fills a struct whose fields are FUNCTIONS(LIBRARY_FIELD), as os_library_function() finds them.
 * Gives NULL, or the name of a function that is missing. */
#define LIBRARY_BIND(library, FUNCTIONS, table)                                                    \
    library_bind(library, (const char *const[]){FUNCTIONS(LIBRARY_NAME) NULL}, table)

static inline const char *library_bind(void *library, const char *const *names, void *table)
{
    for (char *field = table; *names; names++, field += sizeof(os_function)) {
        const os_function function = os_library_function(library, *names);
        if (!function)
            return *names;
        memcpy(field, &function, sizeof function);
    }
    return NULL;
}

#endif
