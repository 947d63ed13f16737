/* The mock NVRTC. */
#include "mock_cuda.h"

#include "backend/cuda/compiler.h"
#include "base/integers.h"

#include <nvrtc.h>

#include <stdio.h>
#include <string.h>

#define NVRTC_MAY_FAIL()                                                                           \
    if (fault_fails_call())                                                                        \
    return NVRTC_ERROR_INTERNAL_ERROR

typedef struct mock_unit {
    object base;
    bool cubin;
    char text[];
} mock_unit;

static const int architectures[] = {75, 80, 90};

const char *nvrtcGetErrorString(nvrtcResult code)
{
    return code == NVRTC_SUCCESS ? "NVRTC_SUCCESS" : "NVRTC_ERROR";
}

nvrtcResult nvrtcVersion(int *major, int *minor)
{
    NVRTC_MAY_FAIL();
    *major = 13;
    *minor = machine.nvrtc_minor;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count)
{
    NVRTC_MAY_FAIL();
    *count = COUNT_OF(architectures);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *list)
{
    NVRTC_MAY_FAIL();
    memcpy(list, architectures, sizeof architectures);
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

nvrtcResult nvrtcCompileProgram(nvrtcProgram unit, int count, const char *const *options)
{
    NVRTC_MAY_FAIL();
    size_t used = 0;
    for (int index = 0; index < count; index++)
        used += (size_t)snprintf(machine.options + used, sizeof machine.options - used, "%s ",
                                 options[index]);
    ((mock_unit *)unit)->cubin = strstr(machine.options, "=sm_") != NULL;
    return NVRTC_SUCCESS;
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
    *size = 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram unit, char *log)
{
    RULE(unit);
    *log = '\0';
    return NVRTC_SUCCESS;
}
