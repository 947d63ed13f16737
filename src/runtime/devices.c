#include "runtime/devices.h"

#include "base/error.h"
#include "base/os.h"
#include "base/sized.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const backend *const all_backends[] = {&cuda_backend, &opencl_backend, &host_backend, NULL};

/* Drivers that start up on two threads at once lose their devices. */
static os_mutex discovery = OS_MUTEX_INIT;

/* Of the process that first called a driver. */
static atomic_uint driver_epoch;

static stencl_status begin_discovery(const backend *source)
{
    if (!source->has_driver)
        return STENCL_OK;
    /* Before the lock, which a thread that the fork left behind may hold. */
    const unsigned now = os_process_epoch();
    unsigned first = 0;
    if (!atomic_compare_exchange_strong(&driver_epoch, &first, now) && first != now)
        return FAIL(STENCL_ERROR_DEVICE,
                    "this process is a fork of one that had started the device drivers, and they "
                    "would hang here: fork before the first use of stencl, start a new program "
                    "(in Python, \"spawn\"), or choose the device \"host\"");
    os_mutex_lock(&discovery);
    os_signals_save();
    return STENCL_OK;
}

static stencl_status end_discovery(const backend *source, stencl_status status)
{
    if (source->has_driver) {
        os_signals_restore();
        os_mutex_unlock(&discovery);
    }
    return status;
}

/* A negative `index` is for a device that no selector singles out. */
static void label(device *found, const backend *source, int index)
{
    stencl_device_info *info = &found->info;
    found->backend = source;
    info->struct_size = sizeof *info;
    snprintf(info->backend, sizeof info->backend, "%s", source->name);
    if (source->has_driver && index >= 0)
        snprintf(info->selector, sizeof info->selector, "%s:%d", source->name, index);
    else
        snprintf(info->selector, sizeof info->selector, "%s", source->name);
}

stencl_status devices_list(const backend *source, device **devices, int *count)
{
    TRY(begin_discovery(source));
    const stencl_status status = end_discovery(source, source->list(devices, count));
    if (status != STENCL_OK)
        return status == STENCL_ERROR_MEMORY || status == STENCL_ERROR_ARGUMENT
                   ? status
                   : STENCL_ERROR_NO_DEVICE;
    for (int index = 0; index < *count; index++)
        label(&(*devices)[index], source, (*devices)[index].number);
    return STENCL_OK;
}

stencl_status devices_open(const device *chosen, void **session)
{
    TRY(begin_discovery(chosen->backend));
    return end_discovery(chosen->backend, chosen->backend->open(chosen, session));
}

stencl_status devices_adopt(const backend *source, const native_handles *theirs, device *found,
                            void **session)
{
    TRY(begin_discovery(source));
    TRY(end_discovery(source, source->adopt(theirs, found, session)));
    label(found, source, -1);
    device *listed;
    int count;
    if (devices_list(source, &listed, &count) == STENCL_OK) {
        for (int index = 0; index < count; index++)
            if (listed[index].handle == found->handle)
                label(found, source, listed[index].number);
        free(listed);
    }
    return STENCL_OK;
}

/* Counts devices until it has passed number `wanted`, and describes that one. */
static stencl_status walk(int wanted, stencl_device_info *info, int *total)
{
    *total = 0;
    for (const backend *const *source = all_backends; *source && *total <= wanted; source++) {
        device *devices;
        int count;
        const stencl_status status = devices_list(*source, &devices, &count);
        if (status == STENCL_ERROR_NO_DEVICE)
            continue;
        TRY(status);
        if (wanted - *total < count)
            *info = devices[wanted - *total].info;
        *total += count;
        free(devices);
    }
    return STENCL_OK;
}

stencl_status stencl_device_count(int *count)
{
    REQUIRE(count);
    stencl_device_info unused;
    return walk(INT32_MAX, &unused, count);
}

stencl_status stencl_device_describe(int index, stencl_device_info *info)
{
    REQUIRE(info);
    stencl_device_info found;
    int total;
    TRY(walk(index < 0 ? INT32_MAX : index, &found, &total));
    if (index < 0 || index >= total)
        return FAIL_ARGUMENT("index is %d, but the number of devices is %d", index, total);
    return sized_write(info, &found, sizeof found, "info");
}

static stencl_status check_any_usable(const device *devices, int count)
{
    for (int index = 0; index < count; index++)
        if (!*devices[index].info.unusable)
            return STENCL_OK;
    for (int index = 0; index < count; index++)
        error_set("%s%s%s is unusable: %s", index ? stencl_error_message() : "", index ? "; " : "",
                  devices[index].info.name, devices[index].info.unusable);
    return STENCL_ERROR_NO_DEVICE;
}

stencl_status stencl_backend_check(const char *name)
{
    if (!name)
        return FAIL_ARGUMENT("backend is NULL");
    for (const backend *const *source = all_backends; *source; source++) {
        if (strcmp(name, (*source)->name) != 0)
            continue;
        device *devices;
        int count;
        TRY(devices_list(*source, &devices, &count));
        const stencl_status status = check_any_usable(devices, count);
        free(devices);
        return status;
    }
    return FAIL_ARGUMENT("backend is \"%s\", not cuda, opencl or host", name);
}
