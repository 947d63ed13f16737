/* How the library comes to find the mocks in place of the real drivers. */
#ifndef TESTS_MOCK_LIBRARIES_H
#define TESTS_MOCK_LIBRARIES_H

#include "base/library.h"

/* A library's handle is its list of these, which a NULL name ends. */
typedef struct symbol {
    const char *name;
    os_function function;
} symbol;

#define EXPORT(function) {LIBRARY_QUOTE(function), (os_function)(function)},

/* NULL unless the file or the function is part of one of the machine's NVRTCs. */
void *mock_nvrtc_open(const char *name);
const char *mock_nvrtc_folder(os_function inside);

#endif
