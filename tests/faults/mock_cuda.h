/* Mocks of libcuda and NVRTC, which the library finds in place of the real ones. A program's binary
 * is its source, and it runs with OpenCL's prelude in place of CUDA's. */
#ifndef TESTS_MOCK_CUDA_H
#define TESTS_MOCK_CUDA_H

#include "backend/cuda/driver.h"
#include "faults.h"
#include "machine.h"

/* The first line of a function that can fail. */
#define MAY_FAIL()                                                                                 \
    if (fault_fails_call())                                                                        \
    return fault_lost_device() ? CUDA_ERROR_LAUNCH_FAILED : CUDA_ERROR_UNKNOWN

typedef struct mock_context {
    int references;
    size_t allocated;
    command_queue default_stream;
} mock_context;

/* The current context, which there must be, and its device. */
mock_context *mock_cuda_context(void);
const mock_device *mock_cuda_device(void);

#endif
