/* Finding and opening shared libraries on POSIX systems. */
#include "base/os.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

void *os_library_open(const char *name, const char **reason)
{
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        *reason = dlerror();
    return library;
}

os_function os_library_function(void *library, const char *name)
{
    void *address = dlsym(library ? library : RTLD_DEFAULT, name);
    os_function function;
    memcpy(&function, &address, sizeof function); /* ISO C has no such cast */
    return function;
}

bool os_library_folder(os_function inside, char folder[OS_PATH_SIZE])
{
    void *address;
    memcpy(&address, &inside, sizeof address);
    Dl_info facts;
    const char *slash = dladdr(address, &facts) ? strrchr(facts.dli_fname, '/') : NULL;
    return slash && snprintf(folder, OS_PATH_SIZE, "%.*s/", (int)(slash - facts.dli_fname),
                             facts.dli_fname) < OS_PATH_SIZE;
}

bool os_find_path(const char *root, const char *rest, bool (*visit)(void *data, const char *path),
                  void *data)
{
    char pattern[2 * OS_PATH_SIZE];
    if (strlen(root) + strlen(rest) >= OS_PATH_SIZE)
        return false;
    const bool wild = strchr(rest, '*') != NULL;
    size_t used = 0;
    for (; *root; root++) {
        if (wild && strchr("\\*?[", *root))
            pattern[used++] = '\\';
        pattern[used++] = *root;
    }
    snprintf(pattern + used, sizeof pattern - used, "%s", rest);
    if (!wild)
        return visit(data, pattern);

    glob_t matches = {0};
    bool found = false;
    if (glob(pattern, 0, NULL, &matches) == 0)
        for (size_t index = 0; !found && index < matches.gl_pathc; index++)
            found = visit(data, matches.gl_pathv[index]);
    globfree(&matches);
    return found;
}
