#include "base/text.h"

#include "base/integers.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for `more` characters and a terminator. */
static bool reserve(text *to, size_t more)
{
    const size_t needed = to->length + more + 1;
    if (!to->failed && needed > to->capacity) {
        char *grown = realloc(to->data, 2 * needed);
        to->failed = !grown;
        if (grown) {
            to->data = grown;
            to->capacity = 2 * needed;
        }
    }
    return !to->failed;
}

void text_append(text *to, const char *string)
{
    const size_t length = strlen(string);
    if (reserve(to, length)) {
        memcpy(to->data + to->length, string, length + 1);
        to->length += length;
    }
}

void text_format(text *to, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    to->failed |= length < 0;
    if (reserve(to, (size_t)length)) {
        va_start(arguments, format);
        vsnprintf(to->data + to->length, (size_t)length + 1, format, arguments);
        va_end(arguments);
        to->length += (size_t)length;
    }
}

void text_free(text *to)
{
    free(to->data);
    *to = (text){0};
}

short_text number_text(double value)
{
    static const char plain[] = "0123456789+-einfa";
    short_text number;
    snprintf(number.text, sizeof number.text, "%g", value);
    /* Anything else is the locale's decimal point, which may take several bytes. */
    char *point = number.text + strspn(number.text, plain);
    if (*point) {
        const char *rest = point + strcspn(point, plain);
        *point = '.';
        memmove(point + 1, rest, strlen(rest) + 1);
    }
    return number;
}

short_text bytes_text(uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;
    double amount = (double)bytes;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1024;
    const unsigned tenths = (unsigned)lround(amount * 10);
    short_text size;
    if (tenths % 10 == 0)
        snprintf(size.text, sizeof size.text, "%u %s", tenths / 10, units[unit]);
    else
        snprintf(size.text, sizeof size.text, "%u.%u %s", tenths / 10, tenths % 10, units[unit]);
    return size;
}
