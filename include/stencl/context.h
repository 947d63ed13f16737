/* Devices, the contexts opened on them, and their memory. */
#ifndef STENCL_CONTEXT_H
#define STENCL_CONTEXT_H

#include <stencl/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One device, one in-order queue of work, and the programs compiled for it. */
typedef struct stencl_context stencl_context;

/* Bytes on a context's device. */
typedef struct stencl_buffer stencl_buffer;

typedef enum stencl_device_type {
    STENCL_DEVICE_CPU = 1,
    STENCL_DEVICE_GPU = 2,
    STENCL_DEVICE_OTHER = 3, /* an accelerator or a simulator */
} stencl_device_type;

/* Set `struct_size`; the library fills the rest. */
typedef struct stencl_device_info {
    size_t struct_size;
    char selector[32];  /* chooses this very device: "opencl:1" */
    char backend[16];   /* "cuda", "opencl" or "host" */
    char name[256];     /* as the driver gives it */
    char platform[256]; /* whose driver it is */
    char driver[256];   /* the driver's version */
    stencl_device_type type;
    int32_t compute_units;
    int32_t has_float64;
    int32_t same_bits;       /* its arithmetic is exact enough for the same-bits promise */
    uint64_t memory;         /* in bytes */
    uint64_t largest_buffer; /* in bytes */
    char unusable[128];      /* why stencl cannot run on it; empty if it can */
} stencl_device_info;

/* What a context has done since it was made. Set `struct_size`; the library fills the rest. */
typedef struct stencl_counters {
    size_t struct_size;
    uint64_t compiles;    /* programs compiled from source */
    uint64_t disk_hits;   /* programs loaded from the disk cache */
    uint64_t launches;    /* kernels queued */
    uint64_t allocations; /* blocks of device or pinned memory taken */
    uint64_t waits;       /* times that the host waited for the device */
    uint64_t host_calls;  /* runs, streams and solves that "auto" gave to the host back end */
} stencl_counters;

/* The number of devices, over all back ends. It includes those that are `unusable`. */
STENCL_API stencl_status stencl_device_count(int *count);

/* Describes device `index`, from 0 to the count less one. */
STENCL_API stencl_status stencl_device_describe(int index, stencl_device_info *info);

/* STENCL_OK if the back end ("cuda", "opencl" or "host") has a usable device. If not, the error
 * message says why. */
STENCL_API stencl_status stencl_backend_check(const char *backend);

/* Opens the device that `selector` chooses: "auto", "gpu", "cpu", "host", "cuda", "cuda:1",
 * "opencl", "opencl:1", "opencl:gpu", "opencl:cpu", "opencl:name=TEXT", or several with commas
 * between, tried in order. NULL or "" means the variable STENCL_DEVICE, or else "auto".
 *
 * Where "auto" chooses a CPU driver, the host back end runs calls on host memory for as long as
 * that is quicker than compiling. It also runs those that need a float64 which the device lacks. */
STENCL_API stencl_status stencl_context_create(const char *selector, stencl_context **context);

/* Gives up the caller's hold. The context lives on while anything made from it does. NULL is
 * ignored, here and by every other release. */
STENCL_API void stencl_context_release(stencl_context *context);

STENCL_API stencl_status stencl_context_device(stencl_context *context, stencl_device_info *info);
STENCL_API stencl_status stencl_context_counters(stencl_context *context,
                                                 stencl_counters *counters);

/* Returns once all queued work is done, and reports any of it that failed. */
STENCL_API stencl_status stencl_wait(stencl_context *context);

/* What a call is about to do that may take long. Later releases may add others. */
typedef enum stencl_activity {
    STENCL_ACTIVITY_COMPILE = 1, /* hand a program's source to the driver's compiler */
    STENCL_ACTIVITY_PIECE = 2,   /* go on with a run of steps, or a long one on host memory */
} stencl_activity;

/* It must not call the library. Non-zero ends the call with STENCL_ERROR_CANCELLED: its outputs are
 * then undefined, and every handle still works. */
typedef int (*stencl_watcher)(void *user, stencl_activity next);

/* From now on, this thread's calls tell `watcher` before each such activity. NULL ends that. */
STENCL_API void stencl_watch(stencl_watcher watcher, void *user);

/* Takes `size` bytes on the device, with undefined contents. */
STENCL_API stencl_status stencl_buffer_create(stencl_context *context, size_t size,
                                              stencl_buffer **buffer);

/* Safe while queued work still uses the buffer. */
STENCL_API void stencl_buffer_release(stencl_buffer *buffer);

/* Copy `size` bytes to and from the buffer, `offset` bytes in, after all queued work. */
STENCL_API stencl_status stencl_buffer_write(stencl_buffer *buffer, size_t offset, const void *data,
                                             size_t size);
STENCL_API stencl_status stencl_buffer_read(stencl_buffer *buffer, size_t offset, void *data,
                                            size_t size);

/* Where the host sees a buffer that stencl_buffer_create() made on a CPU device. Any other gives
 * STENCL_ERROR_UNSUPPORTED. Use the bytes only while no queued work does: see stencl_wait(). */
STENCL_API stencl_status stencl_buffer_data(stencl_buffer *buffer, void **data);

/* Takes host memory that the device reaches at full speed: page-locked for a GPU, aligned and on
 * large pages for a CPU. Use it as any other host memory. It keeps the context alive. */
STENCL_API stencl_status stencl_pinned_create(stencl_context *context, size_t size, void **data);
STENCL_API void stencl_pinned_release(stencl_context *context, void *data);

#ifdef __cplusplus
}
#endif

#endif
