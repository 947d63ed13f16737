/* The mock NVRTC, of which a machine may have several. Like the real one, it compiles on several
 * threads at once. */
#include "mock_libraries.h"

#include "base/integers.h"
#include "faults.h"
#include "machine.h"

#include <nvrtc.h>

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define NVRTC_MAY_FAIL()                                                                           \
    if (fault_fails_call())                                                                        \
    return NVRTC_ERROR_INTERNAL_ERROR

enum { PATIENCE_SECONDS = 60 };

static const char LOG[] = "the mock's log";

/* For what a compile reads and writes of the machine. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t started = PTHREAD_COND_INITIALIZER;

typedef struct mock_unit {
    object base;
    bool cubin;
    char text[];
} mock_unit;

const char *nvrtcGetErrorString(nvrtcResult code)
{
    return code == NVRTC_SUCCESS ? "NVRTC_SUCCESS" : "NVRTC_ERROR";
}

static nvrtcResult give_version(const mock_nvrtc *self, int *major, int *minor)
{
    NVRTC_MAY_FAIL();
    *major = self->major;
    *minor = self->minor;
    return NVRTC_SUCCESS;
}

/* Gives their number, the list, or both. */
static nvrtcResult give_architectures(const mock_nvrtc *self, int *count, int *list)
{
    NVRTC_MAY_FAIL();
    static const int all[] = {50, 60, 70, 75, 80, 90};
    const int dropped = self->major >= 13 ? 3 : 0;
    if (count)
        *count = COUNT_OF(all) - dropped;
    if (list)
        memcpy(list, all + dropped, sizeof all - (size_t)dropped * sizeof *all);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *unit, const char *text, const char *name, int count,
                               const char *const *headers, const char *const *header_names)
{
    NVRTC_MAY_FAIL();
    RULE(name && !count && !headers && !header_names);
    mock_unit *made = object_create(sizeof *made + strlen(text) + 1, NULL);
    memcpy(made->text, text, strlen(text) + 1);
    *unit = (nvrtcProgram)made;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *unit)
{
    object_release(*unit);
    return NVRTC_SUCCESS;
}

static void await_other_compiles(void)
{
    const struct timespec deadline = {.tv_sec = time(NULL) + PATIENCE_SECONDS};
    pthread_cond_broadcast(&started);
    while (machine.compiles < machine.awaited_compiles && !machine.compiled_alone)
        machine.compiled_alone = pthread_cond_timedwait(&started, &mutex, &deadline) != 0;
}

static nvrtcResult compile(const mock_nvrtc *self, nvrtcProgram unit, int count,
                           const char *const *options)
{
    NVRTC_MAY_FAIL();
    /* Like the real one, it looks for its built-ins by their bare name. */
    if (!self->builtins_open && !self->on_library_path)
        return NVRTC_ERROR_BUILTIN_OPERATION_FAILURE;
    pthread_mutex_lock(&mutex);
    machine.compiler = self;
    size_t used = 0;
    for (int index = 0; index < count; index++)
        used += (size_t)snprintf(machine.options + used, sizeof machine.options - used, "%s ",
                                 options[index]);
    ((mock_unit *)unit)->cubin = strstr(machine.options, "=sm_") != NULL;
    const bool fails = machine.failing_compiles & 1;
    machine.failing_compiles >>= 1;
    machine.compiles++;
    await_other_compiles();
    pthread_mutex_unlock(&mutex);
    return fails ? NVRTC_ERROR_COMPILATION : NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram unit, size_t *size)
{
    NVRTC_MAY_FAIL();
    *size = strlen(((mock_unit *)unit)->text) + 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram unit, char *image)
{
    NVRTC_MAY_FAIL();
    const char *text = ((mock_unit *)unit)->text;
    memcpy(image, text, strlen(text) + 1);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram unit, size_t *size)
{
    RULE(((mock_unit *)unit)->cubin);
    return nvrtcGetPTXSize(unit, size);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram unit, char *image)
{
    return nvrtcGetPTX(unit, image);
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram unit, size_t *size)
{
    RULE(unit);
    *size = sizeof LOG;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram unit, char *log)
{
    RULE(unit);
    memcpy(log, LOG, sizeof LOG);
    return NVRTC_SUCCESS;
}

/* Each of the machine's copies has functions of its own, where the answer depends on the copy. */
#define COPIES(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define DEFINE_COPY(n)                                                                             \
    static nvrtcResult version_##n(int *major, int *minor)                                         \
    {                                                                                              \
        return give_version(&machine.nvrtcs[n], major, minor);                                     \
    }                                                                                              \
    static nvrtcResult count_##n(int *count)                                                       \
    {                                                                                              \
        return give_architectures(&machine.nvrtcs[n], count, NULL);                                \
    }                                                                                              \
    static nvrtcResult list_##n(int *list)                                                         \
    {                                                                                              \
        return give_architectures(&machine.nvrtcs[n], NULL, list);                                 \
    }                                                                                              \
    static nvrtcResult compile_##n(nvrtcProgram unit, int count, const char *const *options)       \
    {                                                                                              \
        return compile(&machine.nvrtcs[n], unit, count, options);                                  \
    }
COPIES(DEFINE_COPY)

#define COPY_SYMBOLS(n)                                                                            \
    {{"nvrtcVersion", (os_function)version_##n},                                                   \
     {"nvrtcGetNumSupportedArchs", (os_function)count_##n},                                        \
     {"nvrtcGetSupportedArchs", (os_function)list_##n},                                            \
     {"nvrtcCompileProgram", (os_function)compile_##n},                                            \
     EXPORT(nvrtcCreateProgram) EXPORT(nvrtcDestroyProgram) EXPORT(nvrtcGetCUBIN)                  \
         EXPORT(nvrtcGetCUBINSize) EXPORT(nvrtcGetErrorString) EXPORT(nvrtcGetPTX)                 \
             EXPORT(nvrtcGetPTXSize) EXPORT(nvrtcGetProgramLog) EXPORT(nvrtcGetProgramLogSize)},
static symbol copies[MOCK_NVRTCS][16] = {COPIES(COPY_SYMBOLS)};

void *mock_nvrtc_open(const char *name)
{
    for (int index = 0; machine.nvrtcs[index].folder; index++) {
        mock_nvrtc *copy = &machine.nvrtcs[index];
        const size_t length = strlen(copy->folder);
        const bool inside = strncmp(name, copy->folder, length) == 0;
        if (!inside && !copy->on_library_path)
            continue;
        const char *file = inside ? name + length : name;
        char own[64];
        snprintf(own, sizeof own, "libnvrtc.so.%d", copy->major);
        if (strcmp(file, own) == 0)
            return copies[index];
        snprintf(own, sizeof own, "libnvrtc-builtins.so.%d.%d", copy->major, copy->minor);
        if (strcmp(file, own) == 0 && !copy->lacks_builtins) {
            static symbol none[1];
            copy->builtins_open = true;
            return none;
        }
    }
    return NULL;
}

const char *mock_nvrtc_folder(os_function inside)
{
    for (int index = 0; index < MOCK_NVRTCS; index++)
        if (inside == copies[index][0].function)
            return machine.nvrtcs[index].folder;
    return NULL;
}
