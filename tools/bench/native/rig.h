/* The device under test, and the memory that all workloads share. */
#ifndef BENCH_RIG_H
#define BENCH_RIG_H

#include "cpu_copy.h"
#include "native.h"
#include "outcome.h"

#include <stencl/stencl.h>

/* Memory from stencl_pinned_create() and, on any device but a CPU, a buffer. */
typedef struct store {
    unsigned char *host;
    size_t host_size;
    stencl_buffer *buffer;
    size_t buffer_size;
} store;

typedef struct rig {
    stencl_context *context;
    stencl_device_info device;
    bool is_cpu; /* so it works on host memory, in place */
    bool quick;
    native *native; /* the driver itself; NULL for the host back end */
    store input;    /* its host memory and its buffer hold the same random elements */
    store output;
    stencl_dtype random_dtype;
    size_t random_size;
    cpu_copy fastest_copy; /* of a CPU, once measured */
} rig;

bool rig_open(rig *bench, const char *selector, bool quick, outcome *result);
void rig_close(rig *bench);

/* Skips the workload if it needs more memory than the device has. */
bool rig_has_room(const rig *bench, size_t size, outcome *result);

/* Makes the input hold `input_size` bytes of random `dtype`, and the output hold `output_size`
 * bytes where the device works: in `host` for a CPU, in `buffer` otherwise. */
bool rig_prepare(rig *bench, stencl_dtype dtype, size_t input_size, size_t output_size,
                 outcome *result);

/* Makes the output's host memory hold `size` bytes, on any device. */
bool rig_prepare_host_output(rig *bench, size_t size, outcome *result);

/* Move bytes to and from an array's buffer, or else its host memory, `at` bytes from its start. */
bool bytes_write(const stencl_array *array, size_t at, const void *data, size_t size,
                 outcome *result);
bool bytes_read(const stencl_array *array, size_t at, void *data, size_t size, outcome *result);

#endif
