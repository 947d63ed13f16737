#include "machine.h"

#include "faults.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

mock_machine machine;

static LIST_HEAD(command_list, command) all_queued;

mock_device mock_gpu(const char *name)
{
    return (mock_device){.name = name,
                         .driver = "1.0",
                         .version = "OpenCL 1.2 mock",
                         .type = STENCL_DEVICE_GPU,
                         .vendor_id = 0x10de,
                         .compute_units = 4,
                         .argument_bytes = 1024, /* the full profile's least */
                         .architecture = 90,
                         .memory = 1 << 30,
                         .largest_buffer = 1 << 28,
                         .group_limit = 256,
                         .kernel_group_limit = 32, /* as on rusticl */
                         .local_memory = 32 << 10};
}

mock_device mock_cpu(const char *name)
{
    mock_device cpu = mock_gpu(name);
    cpu.type = STENCL_DEVICE_CPU;
    cpu.integrated = true;
    return cpu;
}

int machine_reset(void **state)
{
    (void)state;
    machine = (mock_machine){
        .platforms = {{"Mock OpenCL", .devices = {mock_gpu("Mock GPU"), mock_cpu("Mock CPU")}}},
        .cuda_devices = {mock_gpu("Mock CUDA GPU")},
        .cuda_version = 13000,
        .nvrtcs = {{"/usr/lib/", 13, .on_library_path = true}},
        .own_folder = "/usr/lib/",
    };
    return setenv("STENCL_CACHE_DIR", "", 1) || unsetenv("STENCL_DEVICE");
}

void change_devices(void (*change)(mock_device *))
{
    change(&machine.platforms[0].devices[0]);
    change(&machine.platforms[0].devices[1]);
    change(&machine.cuda_devices[0]);
}

/* A buffer holds one work-item's rows, but not a scenario's image. */
void shrink_memory(mock_device *small)
{
    small->memory = 144 << 10;
    small->largest_buffer = 64 << 10;
}

int machine_check_empty(void **state)
{
    (void)state;
    return machine.objects != 0;
}

void machine_broken_rule(const char *rule, const char *function)
{
    fprintf(stderr, "%s was misused: it needs %s\n", function, rule);
    abort();
}

void *object_create(size_t size, void (*destroy)(void *self))
{
    object *made = unwatched_allocate(size);
    *made = (object){1, destroy};
    machine.objects++;
    return made;
}

void *object_retain(void *self)
{
    if (self)
        ((object *)self)->references++;
    return self;
}

void object_release(void *self)
{
    object *held = self;
    if (!held || --held->references > 0)
        return;
    if (held->destroy)
        held->destroy(held);
    machine.objects--;
    unwatched_free(held);
}

command *queue_add(command_queue *queue)
{
    command *added = object_create(sizeof *added, NULL);
    added->queue = queue;
    *(queue->first ? &queue->last->next : &queue->first) = added;
    queue->last = added;
    LIST_INSERT_HEAD(&all_queued, added, among_all);
    return added;
}

command *queue_copy(command_queue *queue, void *to, const void *from, size_t size)
{
    RULE(to && from && size > 0);
    command *added = queue_add(queue);
    added->to = to;
    added->from = from;
    added->size = size;
    machine.copied_bytes += to == from ? 0 : size;
    return added;
}

command *queue_launch(command_queue *queue, const engine_launch *work, const mock_device *limits)
{
    const size_t *shape = work->group_shape;
    RULE(shape[0] * shape[1] * shape[2] <= limits->kernel_group_limit);
    for (int axis = 0; axis < 3; axis++)
        RULE(work->items[axis] > 0 && work->items[axis] % shape[axis] == 0);
    RULE(work->buffer_count == engine_buffer_count(work->kernel));
    command *added = queue_add(queue);
    added->launch = unwatched_allocate(sizeof *work);
    *added->launch = *work;
    return added;
}

static bool within(const void *address, const void *start, size_t size)
{
    return (uintptr_t)address - (uintptr_t)start < size;
}

bool machine_will_touch(const void *start, size_t size)
{
    bool touches = false;
    for (const command *next = LIST_FIRST(&all_queued); next; next = LIST_NEXT(next, among_all)) {
        touches |= within(next->to, start, size) || within(next->from, start, size);
        for (int index = 0; next->launch && index < next->launch->buffer_count; index++)
            touches |= within(next->launch->buffers[index].data, start, size);
    }
    return touches;
}

static void run_first(command_queue *queue)
{
    command *next = queue->first;
    queue->first = next->next;
    next->queue = NULL;
    next->failed = (next->launch || next->size) && fault_fails_work();
    machine.failures += next->failed;
    if (!next->failed && next->launch && !machine.skips_kernels)
        engine_run(next->launch);
    if (!next->failed && next->size)
        memmove(next->to, next->from, next->size);
    for (int index = 0; index < MAX_KERNEL_BUFFERS; index++)
        object_release(next->holds[index]);
    object_release(next->after);
    unwatched_free(next->launch);
    LIST_REMOVE(next, among_all);
    object_release(next);
}

void command_finish(command *awaited)
{
    object_retain(awaited);
    while (awaited->queue) {
        command_queue *ready = awaited->queue;
        while (ready->first->after && ready->first->after->queue)
            ready = ready->first->after->queue;
        run_first(ready);
    }
    object_release(awaited);
}

void queue_finish(command_queue *queue)
{
    if (queue->first)
        command_finish(queue->last);
}
