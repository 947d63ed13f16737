#include "failure.h"

#include "image.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define MESSAGE_SIZE 8192

static _Thread_local char message[MESSAGE_SIZE];

/* The length of the printable UTF-8 character at `text`, or 0. */
static int character_length(const unsigned char *text)
{
    const unsigned lead = text[0];
    if (lead < 0x80)
        return lead >= ' ' && lead != 0x7F;
    if (lead < 0xC2 || lead > 0xF4)
        return 0;
    const int length = 2 + (lead >= 0xE0) + (lead >= 0xF0);
    unsigned code = lead & (0x7FU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    static const unsigned lowest[] = {0xA0, 0x800, 0x10000};
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= lowest[length - 2] && code <= 0x10FFFF && !surrogate ? length : 0;
}

void failure_set(const char *format, ...)
{
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    /* Messages quote headers, whose bytes must not drive the terminal. */
    for (char *at = text; *at;) {
        const int length = character_length((const unsigned char *)at);
        if (!length)
            *at++ = '?';
        at += length;
    }
    memcpy(message, text, strlen(text) + 1);
}

const char *image_error(void)
{
    return message;
}

bool failure_in(const char *name)
{
    return FAILURE("%s: %s", name, message);
}

bool failure_without(const char *library, const char *what)
{
    return FAILURE("%s needs %s, and this stencl was built without it", what, library);
}

void *allocate_or_fail(size_t bytes)
{
    void *memory = calloc(1, bytes ? bytes : 1);
    if (!memory)
        failure_set("out of memory for %zu bytes", bytes);
    return memory;
}

char *join_or_fail(const char *start, size_t length, const char *end)
{
    const size_t end_size = strlen(end) + 1;
    char *joined = allocate_or_fail(length + end_size);
    if (joined) {
        memcpy(joined, start, length);
        memcpy(joined + length, end, end_size);
    }
    return joined;
}
