#include "backend/cuda/nvrtc_search.h"

#include "base/integers.h"

#include <stdio.h>
#include <string.h>

enum { OLDEST_MAJOR = 11, LONGEST_NAME = 128 };

/* Each is a path from the root of a toolkit, of an environment or of Python's packages. */
#ifdef _WIN32
#define SEPARATOR "\\"
static const char *const library_folders[] = {"\\bin\\x64\\", "\\bin\\", "\\Library\\bin\\x64\\",
                                              "\\Library\\bin\\"};
#define PACKAGES "\\Lib\\site-packages"
#define WHEEL_FOLDER "\\nvidia\\cu%d\\bin\\x86_64\\"
#define OLD_WHEEL_FOLDER "\\nvidia\\cuda_nvrtc\\bin\\"
#else
#define SEPARATOR "/"
static const char *const library_folders[] = {"/lib64/", "/lib/"};
#define PACKAGES "/lib/python3*/site-packages"
#define WHEEL_FOLDER "/nvidia/cu%d/lib/"
#define OLD_WHEEL_FOLDER "/nvidia/cuda_nvrtc/lib/"
#endif

typedef struct search {
    int newest;
    bool (*take)(void *data, void *library);
    void *data;
} search;

typedef struct name {
    char text[LONGEST_NAME];
} name;

static name nvrtc_in(const char *folder, int major)
{
    name file;
#ifdef _WIN32
    snprintf(file.text, sizeof file.text, "%snvrtc64_%d%d_0.dll", folder, major,
             major == 11 ? 2 : 0);
#else
    snprintf(file.text, sizeof file.text, "%slibnvrtc.so.%d%s", folder, major,
             major == 11 ? ".2" : "");
#endif
    return file;
}

static bool offer_file(void *data, const char *path)
{
    const search *wanted = data;
    const char *reason;
    void *library = os_library_open(path, &reason);
    return library && wanted->take(wanted->data, library);
}

/* With a bare name, the system looks among the open libraries and on its library path. */
static bool offer_system(search *wanted)
{
    for (int major = wanted->newest; major >= OLDEST_MAJOR; major--)
        if (offer_file(wanted, nvrtc_in("", major).text))
            return true;
    return false;
}

static bool offer_toolkit(void *data, const char *root)
{
    const search *wanted = data;
    for (int major = wanted->newest; major >= OLDEST_MAJOR; major--)
        for (int index = 0; index < COUNT_OF(library_folders); index++)
            if (os_find_path(root, nvrtc_in(library_folders[index], major).text, offer_file, data))
                return true;
    return false;
}

static bool offer_wheels(void *data, const char *packages)
{
    const search *wanted = data;
    for (int major = wanted->newest; major >= OLDEST_MAJOR; major--) {
        char folder[LONGEST_NAME / 2] = OLD_WHEEL_FOLDER;
        if (major >= 13)
            snprintf(folder, sizeof folder, WHEEL_FOLDER, major);
        if (os_find_path(packages, nvrtc_in(folder, major).text, offer_file, data))
            return true;
    }
    return false;
}

/* Where pip installed stencl itself. Any other parent folder, such as /tmp, may be anyone's. */
static bool offer_own_packages(search *wanted)
{
    static const char *const endings[] = {
        SEPARATOR "site-packages" SEPARATOR "stencl" SEPARATOR,
        SEPARATOR "dist-packages" SEPARATOR "stencl" SEPARATOR,
        SEPARATOR "site-packages" SEPARATOR "stencl.scripts" SEPARATOR, /* the wheel's command */
        SEPARATOR "dist-packages" SEPARATOR "stencl.scripts" SEPARATOR,
    };
    char folder[OS_PATH_SIZE];
    if (!os_library_folder((os_function)nvrtc_search, folder))
        return false;
    for (int index = 0; index < COUNT_OF(endings); index++) {
        char *ending = strstr(folder, endings[index]);
        if (ending) {
            ending[1 + strcspn(ending + 1, SEPARATOR)] = '\0';
            return offer_wheels(wanted, folder);
        }
    }
    return false;
}

static bool offer_under(search *wanted, const char *variable, const char *rest,
                        bool (*offer)(void *data, const char *root))
{
    const char *root = os_environment(variable);
    return root && *root && os_find_path(root, rest, offer, wanted);
}

static bool offer_usual_places(search *wanted)
{
#ifdef _WIN32
    (void)wanted; /* the toolkit's installer sets CUDA_PATH */
    return false;
#else
    return offer_under(wanted, "HOME", "/.local" PACKAGES, offer_wheels) ||
           os_find_path("/usr/local", "/cuda*", offer_toolkit, wanted) ||
           offer_toolkit(wanted, "/opt/cuda");
#endif
}

bool nvrtc_search(int newest, bool (*take)(void *data, void *library), void *data)
{
    search wanted = {newest, take, data};
    return offer_under(&wanted, "CUDA_PATH", "", offer_toolkit) ||
           offer_under(&wanted, "CUDA_HOME", "", offer_toolkit) || offer_own_packages(&wanted) ||
           offer_under(&wanted, "VIRTUAL_ENV", PACKAGES, offer_wheels) ||
           offer_under(&wanted, "CONDA_PREFIX", "", offer_toolkit) ||
           offer_under(&wanted, "CONDA_PREFIX", PACKAGES, offer_wheels) || offer_system(&wanted) ||
           offer_usual_places(&wanted);
}

bool nvrtc_open_builtins(os_function inside, int major, int minor)
{
    char folder[OS_PATH_SIZE];
    char path[OS_PATH_SIZE + LONGEST_NAME];
    if (!os_library_folder(inside, folder))
        return false;
#ifdef _WIN32
    snprintf(path, sizeof path, "%snvrtc-builtins64_%d%d.dll", folder, major, minor);
#else
    snprintf(path, sizeof path, "%slibnvrtc-builtins.so.%d.%d", folder, major, minor);
#endif
    const char *reason;
    return os_library_open(path, &reason) != NULL;
}
