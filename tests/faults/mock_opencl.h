/* A mock OpenCL driver, found in place of the ICD loader. Its handles are its own structs. */
#ifndef TESTS_MOCK_OPENCL_H
#define TESTS_MOCK_OPENCL_H

#include "faults.h"
#include "machine.h"

#include "backend/opencl/api.h"

typedef struct mock_context {
    object base;
    const mock_device *device;
} mock_context;

/* The first line of a function that can fail, for each way to return the code. */
#define MAY_FAIL()                                                                                 \
    if (fault_fails_call())                                                                        \
    return CL_OUT_OF_RESOURCES
#define MAY_FAIL_TO_CREATE(code)                                                                   \
    if ((*(code) = fault_fails_call() ? CL_OUT_OF_RESOURCES : CL_SUCCESS) != CL_SUCCESS)           \
    return NULL

/* Where the answer to a clGet...Info() goes. */
typedef struct reply {
    size_t capacity;
    void *value;
    size_t *size;
} reply;

cl_int answer_bytes(reply to, const void *value, size_t size);
cl_int answer_string(reply to, const char *value);
#define ANSWER(to, type, value) answer_bytes(to, &(type){value}, sizeof(type))

/* Defines a retain or release. */
#define REFERENCE_FUNCTION(name, type, action)                                                     \
    cl_int name(type handle)                                                                       \
    {                                                                                              \
        RULE(handle);                                                                              \
        action(handle);                                                                            \
        return CL_SUCCESS;                                                                         \
    }

#endif
