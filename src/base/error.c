#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_SIZE = 4096 };

static _Thread_local char message[MESSAGE_SIZE];
static _Thread_local int muted;

void error_set(const char *format, ...)
{
    static const char cut[] = "...";
    if (muted)
        return;
    char fresh[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(fresh, sizeof fresh, format, arguments);
    va_end(arguments);
    if (length >= MESSAGE_SIZE)
        memcpy(fresh + sizeof fresh - sizeof cut, cut, sizeof cut);
    snprintf(message, sizeof message, "%s", length < 0 ? format : fresh);
}

void error_mute(void)
{
    muted++;
}

void error_unmute(void)
{
    muted--;
}

const char *stencl_error_message(void)
{
    return message;
}
