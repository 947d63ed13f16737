/* Where the mock drivers' kernels really run: on the machine's own OpenCL CPU device. */
#ifndef TESTS_ENGINE_H
#define TESTS_ENGINE_H

#include "backend/backend.h"

typedef struct engine_program engine_program;
typedef struct engine_kernel engine_kernel;

/* A launch, with its buffers as host memory. */
typedef struct engine_launch {
    engine_kernel *kernel;
    int buffer_count;
    struct {
        char *data;
        size_t size;
    } buffers[MAX_KERNEL_BUFFERS];
    char arguments[4096];
    size_t argument_size;
    size_t group_shape[3];
    size_t items[3];
} engine_launch;

/* Compiles the two texts as one, the first time that it sees them. NULL if they do not compile. */
engine_program *engine_build(const char *prelude, const char *source);

/* NULL if the program has no such kernel. */
engine_kernel *engine_find(engine_program *built, const char *name);

int engine_buffer_count(const engine_kernel *kernel);

/* Returns when the kernel has run. */
void engine_run(const engine_launch *work);

#endif
