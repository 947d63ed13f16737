/* From a selector to a context on the device that it chooses. */
#include "base/text.h"
#include "runtime/context.h"
#include "runtime/devices.h"
#include "runtime/stand_in.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_INDEX_DIGITS = 6 };

/* Part of a string. */
typedef struct span {
    const char *start;
    size_t length;
} span;

/* What one of a selector's comma-separated terms asks for. Zero or -1 asks for anything. */
typedef struct term {
    const backend *backend;
    stencl_device_type type;
    int index;
    span name;
    bool is_auto;
} term;

static char lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static bool starts_with(const char *string, span prefix)
{
    for (size_t at = 0; at < prefix.length; at++)
        if (lower(string[at]) != lower(prefix.start[at]))
            return false;
    return true;
}

static bool contains(const char *string, span part)
{
    for (; *string; string++)
        if (starts_with(string, part))
            return true;
    return part.length == 0;
}

/* Takes `word` off the front of `rest`, if it is there. */
static bool take(span *rest, const char *word)
{
    const size_t length = strlen(word);
    if (length > rest->length || !starts_with(word, (span){rest->start, length}))
        return false;
    *rest = (span){rest->start + length, rest->length - length};
    return true;
}

static bool take_type(span *rest, term *wanted)
{
    if (take(rest, "gpu"))
        wanted->type = STENCL_DEVICE_GPU;
    else if (take(rest, "cpu"))
        wanted->type = STENCL_DEVICE_CPU;
    return wanted->type != 0;
}

static bool parse_qualifier(span rest, term *wanted)
{
    if (take(&rest, "name=")) {
        wanted->name = rest;
        return rest.length > 0;
    }
    if (take_type(&rest, wanted))
        return rest.length == 0;
    if (rest.length == 0 || rest.length > MAX_INDEX_DIGITS ||
        strspn(rest.start, "0123456789") < rest.length)
        return false;
    wanted->index = (int)strtol(rest.start, NULL, 10);
    return true;
}

static bool parse_term(span rest, term *wanted)
{
    *wanted = (term){.index = -1};
    wanted->is_auto = take(&rest, "auto");
    if (wanted->is_auto || take_type(&rest, wanted))
        return rest.length == 0;
    for (const backend *const *source = all_backends; *source; source++) {
        if (take(&rest, (*source)->name)) {
            wanted->backend = *source;
            return rest.length == 0 || (take(&rest, ":") && parse_qualifier(rest, wanted));
        }
    }
    return false;
}

/* Parses the term at `*cursor`, and moves that to the next one, or to NULL. */
static bool next_term(const char **cursor, term *wanted)
{
    const char *start = *cursor + strspn(*cursor, " ");
    span rest = {start, strcspn(start, ",")};
    *cursor = start[rest.length] ? start + rest.length + 1 : NULL;
    while (rest.length > 0 && start[rest.length - 1] == ' ')
        rest.length--;
    return parse_term(rest, wanted);
}

/* 0 if the device does not match; else the higher, the better. */
static int merit(const term *wanted, const device *candidate)
{
    const stencl_device_info *info = &candidate->info;
    if (*info->unusable || (wanted->index >= 0 && wanted->index != candidate->number) ||
        (wanted->type && wanted->type != info->type) ||
        !(contains(info->name, wanted->name) || contains(info->platform, wanted->name)))
        return 0;
    switch (info->type) {
    case STENCL_DEVICE_GPU: return candidate->discrete ? 5 : 4;
    case STENCL_DEVICE_CPU: return 3;
    default: return !wanted->backend ? 0 : candidate->simulator ? 1 : 2;
    }
}

/* Back ends come in order of preference, so later drivers need not even be started. */
static stencl_status choose(const term *wanted, device *chosen)
{
    for (const backend *const *source = all_backends; *source; source++) {
        const bool only_gpus = *source == &cuda_backend;
        if (wanted->backend ? wanted->backend != *source
                            : only_gpus && wanted->type == STENCL_DEVICE_CPU)
            continue;
        device *devices;
        int count;
        const stencl_status status = devices_list(*source, &devices, &count);
        if (status == STENCL_ERROR_NO_DEVICE)
            continue;
        TRY(status);
        int best = 0;
        for (int index = 0; index < count; index++) {
            const int score = merit(wanted, &devices[index]);
            if (score > best) {
                best = score;
                *chosen = devices[index];
            }
        }
        free(devices);
        if (best > 0)
            return STENCL_OK;
    }
    return STENCL_ERROR_NO_DEVICE;
}

static stencl_status fail_unmatched(const char *origin, const char *selector)
{
    static const char *const types[] = {"", "cpu", "gpu", "other"};
    text lines = {0};
    for (const backend *const *source = all_backends; *source; source++) {
        device *devices;
        int count;
        if (devices_list(*source, &devices, &count) != STENCL_OK) {
            text_format(&lines, "\n  %s has none: %s", (*source)->name, stencl_error_message());
            continue;
        }
        for (int index = 0; index < count; index++) {
            const stencl_device_info *info = &devices[index].info;
            text_format(&lines, "\n  %s is %s (%s, %s)", info->selector, info->name,
                        types[info->type], info->platform);
            if (*info->unusable)
                text_format(&lines, ", which is unusable: %s", info->unusable);
        }
        free(devices);
    }
    error_set("no device matches %s \"%s\"%s", origin, selector, lines.data ? lines.data : "");
    text_free(&lines);
    return STENCL_ERROR_NO_DEVICE;
}

static stencl_status open_term(const term *wanted, stencl_context **context)
{
    device chosen;
    void *session;
    TRY(choose(wanted, &chosen));
    TRY(devices_open(&chosen, &session));
    TRY(context_wrap(&chosen, session, context));
    const stencl_status status = wanted->is_auto ? stand_in_open(*context) : STENCL_OK;
    if (status != STENCL_OK) {
        stencl_context_release(*context);
        *context = NULL;
    }
    return status;
}

static stencl_status open_selector(const char *origin, const char *selector,
                                   stencl_context **context)
{
    term wanted;
    for (const char *cursor = selector; cursor;)
        if (!next_term(&cursor, &wanted))
            return FAIL_ARGUMENT("%s \"%s\" is not valid: use auto, gpu, cpu, host, cuda, cuda:N, "
                                 "opencl, opencl:N, opencl:gpu, opencl:cpu or opencl:name=TEXT, or "
                                 "several with commas between",
                                 origin, selector);

    /* A device that matched and failed tells more than a later term that matched nothing. */
    stencl_status failure = STENCL_ERROR_NO_DEVICE;
    for (const char *cursor = selector; cursor && failure != STENCL_OK;) {
        next_term(&cursor, &wanted);
        const bool explained = failure != STENCL_ERROR_NO_DEVICE;
        if (explained)
            error_mute();
        const stencl_status status = open_term(&wanted, context);
        if (explained)
            error_unmute();
        if (status == STENCL_OK || !explained)
            failure = status;
    }
    return failure == STENCL_ERROR_NO_DEVICE ? fail_unmatched(origin, selector) : failure;
}

stencl_status stencl_context_create(const char *selector, stencl_context **context)
{
    CLEAR_RESULT(context);
    if (selector && *selector)
        return open_selector("the selector", selector, context);
    const char *variable = os_environment("STENCL_DEVICE");
    if (variable && *variable)
        return open_selector("STENCL_DEVICE", variable, context);
    return open_selector("the selector", "auto", context);
}
