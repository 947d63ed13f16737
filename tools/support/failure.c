#include "failure.h"

#include "utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MESSAGE_SIZE 8192

static _Thread_local char message[MESSAGE_SIZE];

void failure_set(const char *format, ...)
{
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    utf8_make_printable(text, ""); /* a header that it quotes must not drive the terminal */
    memcpy(message, text, strlen(text) + 1);
}

const char *failure_message(void)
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

bool grow_or_fail(void *list, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return true;
    void *items;
    memcpy((void *)&items, list, sizeof items);
    items = realloc(items, (2 * count + 1) * item_size);
    if (!items)
        return FAILURE("out of memory for a list of %zu", count + 1);
    memcpy(list, (void *)&items, sizeof items);
    return true;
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
