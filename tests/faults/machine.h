/* The imaginary machine behind both mock drivers. Its queues are as lazy as the rules allow: a
 * command runs only when something waits for it, so a missing wait gives a wrong result. */
#ifndef TESTS_MACHINE_H
#define TESTS_MACHINE_H

#include "engine.h"

#include <stdatomic.h>
#include <sys/queue.h>

enum {
    MOCK_PLATFORMS = 4,
    MOCK_DEVICES = 4,
    MOCK_NVRTCS = 8,
    FRESH_MEMORY = 0xff /* NaN, as floats */
};

typedef struct mock_device {
    const char *name; /* NULL ends a list */
    const char *driver;
    const char *version;
    stencl_device_type type;
    uint32_t vendor_id;
    int compute_units;
    bool drives_display; /* which only CUDA tells */
    bool integrated;
    bool lacks_float64;
    bool flushes_denormals;
    bool divides_loosely;
    bool other_byte_order;
    bool prohibited;                 /* CUDA's compute mode */
    const char *embedded_extensions; /* NULL for the full profile */
    size_t argument_bytes;
    int architecture;
    size_t memory;
    size_t largest_buffer;
    size_t group_limit;
    size_t kernel_group_limit;
    size_t local_memory;
} mock_device;

typedef struct mock_platform {
    const char *name; /* NULL ends the list */
    bool broken;
    mock_device devices[MOCK_DEVICES + 1];
} mock_platform;

typedef struct mock_nvrtc {
    const char *folder; /* with a slash at its end; NULL ends the list */
    int major;          /* 12 has sm_50 to sm_90, and 13 starts at sm_75 */
    int minor;
    bool on_library_path;
    bool lacks_builtins;
    bool builtins_open;
} mock_nvrtc;

/* Tests set this up as they like, while no context is open. */
typedef struct mock_machine {
    mock_platform platforms[MOCK_PLATFORMS + 1];
    mock_device cuda_devices[MOCK_DEVICES + 1];
    int cuda_version;
    mock_nvrtc nvrtcs[MOCK_NVRTCS + 1];
    const char *own_folder; /* of the file that stencl is in */
    bool lacks_icd_loader;
    bool process_has_opencl; /* linked by the application, or preloaded */
    bool lacks_libcuda;
    const char *lacks_function;
    bool refuses_binaries;
    bool skips_kernels;        /* for speed, where only the calls matter */
    int awaited_compiles;      /* NVRTC finishes none until so many have started */
    unsigned failing_compiles; /* a bit for each of them, in the order that they start */

    /* What the drivers have seen. */
    atomic_long objects; /* alive */
    long failures;       /* of commands */
    long waits;
    long binary_requests;
    long flushes;
    size_t copied_bytes; /* between the host and a device */
    size_t lent_bytes;   /* of the host's memory, to a device */
    void (*on_loan)(const char *start, size_t size, bool is_written); /* or NULL */
    int compiles;                                                     /* by NVRTC */
    bool compiled_alone;        /* one gave up waiting for the others */
    char options[256];          /* of the latest compile */
    const mock_nvrtc *compiler; /* likewise */
} mock_machine;

extern mock_machine machine;

mock_device mock_gpu(const char *name);
mock_device mock_cpu(const char *name);

/* A CMocka set-up: one CUDA GPU, and one OpenCL platform with a GPU and a CPU. */
int machine_reset(void **state);

void change_devices(void (*change)(mock_device *));

/* To less than a scenario's arrays, which then go in several slabs. */
void shrink_memory(mock_device *small);

/* A tear-down that fails if a driver object is still alive. */
int machine_check_empty(void **state);

#define ON_MACHINE(test) cmocka_unit_test_setup_teardown(test, machine_reset, machine_check_empty)

/* Ends the test program if the library broke a rule of the driver's API. */
#define RULE(condition) ((condition) ? (void)0 : machine_broken_rule(#condition, __func__))
_Noreturn void machine_broken_rule(const char *rule, const char *function);

/* Every driver object starts with this. */
typedef struct object {
    int references;
    void (*destroy)(void *self); /* may be NULL */
} object;

void *object_create(size_t size, void (*destroy)(void *self));
void *object_retain(void *self);
void object_release(void *self);

typedef struct command command;

typedef struct command_queue {
    object base;
    void *context;
    command *first;
    command *last;
} command_queue;

/* Does whichever of these it has: waits, copies, launches. */
struct command {
    object base;
    command *next;
    LIST_ENTRY(command) among_all;
    command_queue *queue; /* NULL once it has run */
    bool flushed;
    bool failed;
    command *after;
    void *to;
    const void *from;
    size_t size;
    engine_launch *launch;
    void *holds[MAX_KERNEL_BUFFERS]; /* objects, released once it has run */
};

/* Adds an empty command, which its queue keeps until it has run. */
command *queue_add(command_queue *queue);
command *queue_copy(command_queue *queue, void *to, const void *from, size_t size);
command *queue_launch(command_queue *queue, const engine_launch *work, const mock_device *limits);

/* Whether a command that is still queued would use these bytes of the host. */
bool machine_will_touch(const void *start, size_t size);

void queue_finish(command_queue *queue);
void command_finish(command *awaited);

#endif
