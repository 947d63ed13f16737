/* The back end that needs no driver: the process's own memory, threads and built-in kernels. Work
 * is done by the time that it is queued. */
#include "backend/backend.h"
#include "backend/host/kernels.h"
#include "base/error.h"
#include "base/os.h"
#include "base/text.h"
#include "base/workers.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct instruction_set {
    const char *name;
    int vector_bytes;
    const host_kernel *kernels[3]; /* for float32, float64 and int16 */
    const host_kernel *solver_kernels[2];
} instruction_set;

int host_vector_limit = 64;

typedef struct host_program {
    const host_kernel *kernels[MAX_PROGRAM_KERNELS];
    void *data;
} host_program;

#define KERNELS_FOR(set)                                                                           \
    .kernels = {host_kernels_##set##_32, host_kernels_##set##_64, host_kernels_##set##_16},        \
    .solver_kernels = {solver_kernels_##set##_32, solver_kernels_##set##_64}

#ifdef __ARM_NEON
#define BASELINE_NAME "NEON"
#else
#define BASELINE_NAME "baseline"
#endif

/* The widest that this CPU has. */
static instruction_set find_instruction_set(void)
{
#ifdef STENCL_HAS_X86_KERNELS
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && host_vector_limit >= 64)
        return (instruction_set){"AVX-512", 64, KERNELS_FOR(avx512)};
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && host_vector_limit >= 32)
        return (instruction_set){"AVX2", 32, KERNELS_FOR(avx2)};
#endif
    return (instruction_set){BASELINE_NAME, 16, KERNELS_FOR(baseline)};
}

static stencl_status host_list(device **devices, int *count)
{
    int threads;
    TRY(workers_limit(&threads));
    device *only = malloc(sizeof *only);
    if (!only)
        return FAIL_MEMORY("a list of devices");
    const instruction_set set = find_instruction_set();
    const uint64_t memory_bytes = os_memory_bytes();
    *only = (device){
        .info.type = STENCL_DEVICE_CPU,
        .info.compute_units = threads,
        .info.has_float64 = 1,
        .info.same_bits = 1,
        .info.memory = memory_bytes ? memory_bytes : SIZE_MAX / 2,
        .info.largest_buffer = SIZE_MAX / 2,
        .shares_host_memory = true,
        .vector_bytes = set.vector_bytes,
        .cache_bytes = os_cache_bytes(),
        .max_group_size = 1,
        .max_group_shape = {1, 1, 1},
        .max_group_count = {INT32_MAX, 1, 1},
        .max_argument_bytes = SIZE_MAX,
    };
    snprintf(only->info.name, sizeof only->info.name, "host CPU (%s)", set.name);
    snprintf(only->info.platform, sizeof only->info.platform, "stencl");
    snprintf(only->info.driver, sizeof only->info.driver, "%s", stencl_version());
    *devices = only;
    *count = 1;
    return STENCL_OK;
}

static stencl_status host_open(const device *chosen, void **session)
{
    workers *pool;
    TRY(workers_create(chosen->info.compute_units, &pool));
    *session = pool;
    return STENCL_OK;
}

static void host_close(void *session)
{
    workers_destroy(session);
}

static bool is_owned(const memory *block)
{
    return block->kind == MEMORY_DEVICE || block->kind == MEMORY_PINNED;
}

static stencl_status host_allocate(void *session, memory *block)
{
    (void)session;
    if (is_owned(block) && !(block->host = os_allocate_aligned(block->size)))
        return FAIL(STENCL_ERROR_MEMORY, "out of host memory for %s", bytes_text(block->size).text);
    block->handle = block->host;
    block->space = NULL;
    block->address = (uintptr_t)block->host;
    return STENCL_OK;
}

static void host_release(void *session, memory *block)
{
    (void)session;
    if (is_owned(block))
        os_free_aligned(block->host);
}

static stencl_status host_copy(void *session, lane in, copy_direction direction,
                               const memory *block, size_t offset, void *host, size_t size)
{
    (void)session, (void)in;
    char *own = (char *)block->host + offset;
    if (own != host)
        memcpy(direction == COPY_TO_HOST ? host : own, direction == COPY_TO_HOST ? own : host,
               size);
    return STENCL_OK;
}

static void host_discard(void *session, program *built)
{
    (void)session;
    host_program *own = built->handle;
    free(own->data);
    free(own);
}

/* The end of the list if it has no such kernel. */
static const host_kernel *look_up(const host_kernel *list, const char *name)
{
    while (list->name && strcmp(list->name, name) != 0)
        list++;
    return list;
}

static stencl_status host_build(void *session, const program_source *source, const void *binary,
                                size_t binary_size, program *built)
{
    (void)session, (void)binary, (void)binary_size;
    host_program made = {0};
    for (int index = 0; index < source->kernel_count; index++) {
        const instruction_set set = find_instruction_set();
        const char *name = source->kernels[index];
        const host_kernel *kernel = look_up(set.kernels[source->int16 ? 2 : source->float64], name);
        if (!kernel->name)
            kernel = look_up(set.solver_kernels[source->float64], name);
        if (!kernel->name)
            return FAIL(STENCL_ERROR_UNSUPPORTED, "the host back end has no kernel %s",
                        source->kernels[index]);
        made.kernels[index] = kernel;
        built->max_group_size[index] = 1;
    }
    host_program *own = malloc(sizeof *own);
    made.data = malloc(source->data_size + 1);
    if (!own || !made.data) {
        free(own);
        free(made.data);
        return FAIL_MEMORY("a program");
    }
    if (source->data_size > 0)
        memcpy(made.data, source->data, source->data_size);
    *own = made;
    built->handle = own;
    return STENCL_OK;
}

typedef struct running_kernel {
    const host_kernel *kernel;
    host_call call;
} running_kernel;

static void run_group(void *data, size_t group)
{
    const running_kernel *running = data;
    /* An application built with -ffast-math flushes subnormal numbers to zero, and so do the
     * threads that it starts. */
    fenv_t theirs;
    (void)fegetenv(&theirs);
    (void)fesetenv(FE_DFL_ENV);
    running->kernel->run(&running->call, (uint32_t)group);
    (void)fesetenv(&theirs);
}

static stencl_status host_launch(void *session, const program *built, const launch *work)
{
    const host_program *own = built->handle;
    char *buffers[MAX_KERNEL_BUFFERS] = {0};
    for (int index = 0; index < work->buffer_count; index++)
        buffers[index] = work->buffers[index]->host;
    running_kernel running = {
        own->kernels[work->kernel],
        {own->data, buffers, work->arguments, (uint32_t)work->group_count[0]},
    };
    workers_run(session, work->group_count[0], run_group, &running);
    return STENCL_OK;
}

static stencl_status host_fence(void *session, lane in, int fence)
{
    (void)session, (void)in, (void)fence;
    return STENCL_OK;
}

static stencl_status host_wait(void *session)
{
    (void)session;
    return STENCL_OK;
}

const backend host_backend = {
    .name = "host",
    .list = host_list,
    .open = host_open,
    .close = host_close,
    .allocate = host_allocate,
    .release = host_release,
    .copy = host_copy,
    .build = host_build,
    .discard = host_discard,
    .launch = host_launch,
    .signal = host_fence,
    .await = host_fence,
    .wait = host_wait,
};
