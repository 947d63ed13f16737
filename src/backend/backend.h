/* What a back end provides: devices, memory, programs and launches. It knows nothing of stencils.
 * The runtime makes one call at a time on a session, between `enter` and `leave`. */
#ifndef BACKEND_BACKEND_H
#define BACKEND_BACKEND_H

#include "backend/vendors.h"

#include <stencl/context.h>

#include <stdbool.h>

enum { MAX_KERNEL_BUFFERS = 16, MAX_PROGRAM_KERNELS = 5, FENCE_COUNT = 16 };

typedef struct backend backend;

/* A device and its limits, as plain data. */
typedef struct device {
    stencl_device_info info;
    const backend *backend;
    void *handle;
    int number; /* in its selector; a back end with a driver sets it */
    gpu_vendor vendor;
    bool discrete;
    bool simulator;
    bool exact_division;     /* on request, its float32 division and square root round correctly */
    bool shares_host_memory; /* MEMORY_BORROWED works, with no copy */
    bool borrows_pages;      /* but only of blocks that start on a page and end on a cache line */
    bool has_watchdog;    /* it may drive a display, whose driver ends a kernel after about 2 s */
    bool keeps_own_cache; /* of programs, and asking for a binary would compile again */
    int vector_bytes;     /* the width of a CPU's vector registers */
    size_t cache_bytes;   /* of the largest cache; 0 if unknown */
    size_t local_bytes;   /* that a work-group can share */
    size_t max_group_size;
    int baked_group_limit; /* the least that a kernel has allowed of a size baked into it, or 0 */
    size_t max_group_shape[3];
    size_t max_group_count[3];
    size_t max_argument_bytes;
    char toolchain[256]; /* what shapes a binary besides its source and `info`: options, versions */
} device;

typedef enum memory_kind {
    MEMORY_DEVICE,   /* on the device */
    MEMORY_PINNED,   /* host memory that copies at full speed, and never a kernel's argument */
    MEMORY_BORROWED, /* the caller's host memory, for kernels to read */
    MEMORY_WRITTEN,  /* the caller's host memory, for kernels to read and write */
    MEMORY_FOREIGN,  /* the caller's own device memory */
} memory_kind;

typedef struct memory {
    memory_kind kind;
    size_t size;
    void *host;   /* where the host sees it, if it does */
    void *handle; /* the back end's name for it */
    /* Blocks that may share bytes have one `space`, and start at `address` in it. The host's
     * own is NULL. `address` also has the alignment that a kernel sees. */
    const void *space;
    uint64_t address;
    bool read_only; /* for kernels; only the caller's own device memory has these limits */
    bool write_only;
} memory;

/* Work in one lane runs in order; lanes overlap, and fences order them. */
typedef enum lane { LANE_COMPUTE, LANE_UPLOAD, LANE_DOWNLOAD, LANE_HOST } lane;

typedef enum copy_direction { COPY_TO_DEVICE, COPY_TO_HOST } copy_direction;

typedef struct program_source {
    const char *text; /* for a compiler: starts with the back end's prelude */
    /* For a back end without one, whose kernels are built in: their arithmetic, and constants that
     * each launch can read. */
    bool float64;
    bool int16;
    const void *data;
    size_t data_size;
    /* The kernels to find. A launch names one by its index here. */
    int kernel_count;
    const char *kernels[MAX_PROGRAM_KERNELS];
    /* Defining ONLY_KERNEL as such an index leaves the others out, so they can be compiled side by
     * side. */
    bool is_separable;
} program_source;

typedef struct program {
    void *handle;
    size_t max_group_size[MAX_PROGRAM_KERNELS]; /* each kernel's own limit */
} program;

/* Every kernel takes its buffers, then one struct by value. Kernels run in the compute lane. */
typedef struct launch {
    int kernel;
    int buffer_count;
    const memory *buffers[MAX_KERNEL_BUFFERS]; /* none is NULL, which clvk refuses */
    bool is_unused[MAX_KERNEL_BUFFERS];        /* that one only stands in */
    const void *arguments;
    size_t argument_size;
    size_t group_shape[3];
    size_t group_count[3];
    bool is_long; /* a watchdog is to time it alone, and not in a batch with the next */
} launch;

/* The objects that a session works on, as their own API names them. */
typedef struct native_handles {
    void *context;
    void *device; /* OpenCL's */
    int ordinal;  /* CUDA's device */
    void *queue;
} native_handles;

struct backend {
    const char *name;
    const char *prelude; /* defines the kernels' neutral macros; NULL if it has no compiler */
    bool has_driver;     /* which may race in discovery, take signals, and hang after a fork */

    /* Gives a malloc'd list, or fails with the reason why there is no device. */
    stencl_status (*list)(device **devices, int *count);
    stencl_status (*open)(const device *chosen, void **session);
    void (*close)(void *session);
    /* Make the session current on this thread, and put back what was. Either may be NULL. */
    stencl_status (*enter)(void *session);
    void (*leave)(void *session);

    /* The caller sets `kind` and `size`, and `host` or `handle` for memory of its own. */
    stencl_status (*allocate)(void *session, memory *block);
    /* Safe while queued work uses the block. */
    void (*release)(void *session, memory *block);
    /* Queues a copy. With `host` at the block's own host address, it only makes what kernels wrote
     * there visible. */
    stencl_status (*copy)(void *session, lane in, copy_direction direction, const memory *block,
                          size_t offset, void *host, size_t size);

    /* Gives a malloc'd binary for `build`. Several threads may do so at once, without `enter`. NULL
     * if the back end cannot. */
    stencl_status (*compile)(const void *session, const program_source *source, void **binary,
                             size_t *size);
    /* Loads `binary`. One without `compile` may be given none, and then compiles `source`. */
    stencl_status (*build)(void *session, const program_source *source, const void *binary,
                           size_t binary_size, program *built);
    /* Gives, once, a malloc'd binary of what `build` compiled. NULL if that is of no use. */
    stencl_status (*save)(void *session, const program *built, void **binary, size_t *size);
    void (*discard)(void *session, program *built);
    stencl_status (*launch)(void *session, const program *built, const launch *work);

    /* Marks the work now in a lane; makes a lane or the host wait for the latest such mark. */
    stencl_status (*signal)(void *session, lane in, int fence);
    stencl_status (*await)(void *session, lane in, int fence);
    /* Waits for every lane, and reports any work that failed since the last wait. */
    stencl_status (*wait)(void *session);

    /* For sharing objects with the caller's own code; NULL where that makes no sense. `adopt` opens
     * a session on those of `theirs` that its API needs, and describes their device. */
    stencl_status (*adopt)(const native_handles *theirs, device *found, void **session);
    native_handles (*handles)(void *session);
    /* Moves the compute lane to another queue, after the work in the old one. */
    stencl_status (*move)(void *session, void *queue);
};

extern const backend cuda_backend;
extern const backend opencl_backend;
extern const backend host_backend;

#endif
