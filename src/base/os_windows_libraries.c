/* Finding and opening DLLs. */
#include "base/os.h"

#include <windows.h>

#include <stdio.h>
#include <string.h>

void *os_library_open(const char *name, const char **reason)
{
    /* Never from the current folder, which may be anyone's. */
    const DWORD own_folder = strchr(name, '\\') ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0;
    HMODULE library = LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | own_folder);
    if (!library)
        *reason = GetLastError() == ERROR_MOD_NOT_FOUND ? "its DLL was not found"
                                                        : "its DLL could not be loaded";
    return library;
}

os_function os_library_function(void *library, const char *name)
{
    /* Every import names its DLL, so a process has no functions of its own to offer. */
    return library ? (os_function)GetProcAddress(library, name) : NULL;
}

bool os_library_folder(os_function inside, char folder[OS_PATH_SIZE])
{
    const char *address;
    memcpy(&address, &inside, sizeof address);
    const DWORD by_address =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE module;
    if (!GetModuleHandleExA(by_address, address, &module))
        return false;
    const DWORD length = GetModuleFileNameA(module, folder, OS_PATH_SIZE);
    char *separator = length > 0 && length < OS_PATH_SIZE ? strrchr(folder, '\\') : NULL;
    if (separator)
        separator[1] = '\0';
    return separator != NULL;
}

bool os_find_path(const char *root, const char *rest, bool (*visit)(void *data, const char *path),
                  void *data)
{
    char path[OS_PATH_SIZE];
    return snprintf(path, sizeof path, "%s%s", root, rest) < OS_PATH_SIZE && visit(data, path);
}
