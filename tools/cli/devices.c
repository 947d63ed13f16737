/* Listing devices, and opening one. */
#include "commands.h"
#include "json.h"

#include <stdio.h>
#include <stdlib.h>

static const char *type_name(stencl_device_type type)
{
    switch (type) {
    case STENCL_DEVICE_CPU: return "cpu";
    case STENCL_DEVICE_GPU: return "gpu";
    default: return "other";
    }
}

static void print_as_json(const stencl_device_info *device)
{
    json_open(NULL, '{');
    json_text("selector", device->selector);
    json_text("name", device->name);
    json_text("type", type_name(device->type));
    json_text("backend", device->backend);
    json_text("platform", device->platform);
    json_text("driver", device->driver);
    json_number("compute_units", device->compute_units);
    json_number("memory", (double)device->memory);
    json_number("largest_buffer", (double)device->largest_buffer);
    json_boolean("float64", device->has_float64);
    json_boolean("same_bits", device->same_bits);
    if (*device->unusable)
        json_text("unusable", device->unusable);
    json_close('}');
}

static void print_as_text(const stencl_device_info *device)
{
    printf("%-9s %-5s %s\n", device->selector, type_name(device->type), device->name);
    printf("%15s %s %s, %d compute units, %.1f GiB%s%s\n", "", device->platform, device->driver,
           device->compute_units, (double)device->memory / 0x1p30,
           device->has_float64 ? "" : ", no float64",
           device->same_bits ? "" : ", not the same bits as other devices");
    if (*device->unusable)
        printf("%15s unusable: %s\n", "", device->unusable);
}

static void explain_missing_backends(void)
{
    static const char *const backends[] = {"cuda", "opencl"};
    for (size_t i = 0; i < sizeof backends / sizeof *backends; i++)
        if (stencl_backend_check(backends[i]) != STENCL_OK)
            note("%s: %s", backends[i], stencl_error_message());
}

outcome run_devices(const arguments *args)
{
    bool json = option_given(args, OPTION_JSON);
    int count = 0;
    outcome result = library_outcome(stencl_device_count(&count), NULL);
    if (json)
        json_open(NULL, '[');
    for (int index = 0; index < count && result == DONE; index++) {
        stencl_device_info device = {.struct_size = sizeof device};
        result = library_outcome(stencl_device_describe(index, &device), NULL);
        if (result == DONE)
            (json ? print_as_json : print_as_text)(&device);
    }
    if (json)
        json_close(']');
    fflush(stdout);
    explain_missing_backends();
    return result;
}

outcome open_device(const arguments *args, stencl_context **context)
{
    const char *selector = option_text(args, OPTION_DEVICE);
    stencl_device_info device = {.struct_size = sizeof device};
    stencl_status status = stencl_context_create(selector, context);
    if (status == STENCL_OK)
        status = stencl_context_device(*context, &device);
    if (status != STENCL_OK)
        return library_outcome(status, NULL);

    if (!selector)
        selector = getenv("STENCL_DEVICE");
    bool automatic = !selector || !*selector || strcmp(selector, "auto") == 0;
    if (automatic && strcmp(device.backend, "host") == 0)
        note("found no GPU or OpenCL device, so the host back end runs this; "
             "'stencl devices' says why");
    return DONE;
}

outcome open_device_by_name(const arguments *args, stencl_context **context)
{
    stencl_device_info device = {.struct_size = sizeof device};
    outcome result = open_device(args, context);
    if (result == DONE)
        result = library_outcome(stencl_context_device(*context, &device), NULL);
    if (result != DONE)
        return result;
    stencl_context_release(*context);
    return library_outcome(stencl_context_create(device.selector, context), NULL);
}

bool note_float64_on_host(stencl_context *context)
{
    stencl_device_info device = {.struct_size = sizeof device};
    stencl_counters counters = {.struct_size = sizeof counters};
    if (stencl_context_device(context, &device) != STENCL_OK || device.type == STENCL_DEVICE_CPU ||
        stencl_context_counters(context, &counters) != STENCL_OK || counters.host_calls == 0)
        return false;
    note("%s has no float64, so the host back end does that work", device.name);
    return true;
}
