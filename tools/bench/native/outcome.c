#include "outcome.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

bool outcome_stop(outcome *result, verdict given, const char *format, ...)
{
    if (result->verdict != VERDICT_OK)
        return false;
    result->verdict = given;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(result->reason, sizeof result->reason, format, arguments);
    va_end(arguments);
    return false;
}

bool outcome_accept(outcome *result, stencl_status status)
{
    if (status == STENCL_OK)
        return true;
    const bool beyond_device = status == STENCL_ERROR_UNSUPPORTED || status == STENCL_ERROR_MEMORY;
    return outcome_stop(result, beyond_device ? VERDICT_SKIPPED : VERDICT_FAILED, "%s",
                        stencl_error_message());
}

void outcome_add(outcome *result, const char *name, double value)
{
    assert(result->figure_count < MAX_FIGURES);
    result->figures[result->figure_count++] = (figure){name, value};
}
