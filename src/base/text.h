/* A growing string. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/error.h"

#include <stdbool.h>

/* Starts zeroed. A failed allocation sets `failed` and makes later appends do nothing, so a writer
 * checks once, at the end. */
typedef struct text {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} text;

void text_append(text *to, const char *string);

/* Not for floating point, which follows the locale: see number_text(). */
void text_format(text *to, const char *format, ...) PRINTF_LIKE(2, 3);

void text_free(text *to);

typedef struct short_text {
    char text[32];
} short_text;

/* For messages: a number as %g gives it in the C locale, and a size as "1.5 GiB". */
short_text number_text(double value);
short_text bytes_text(uint64_t bytes);

#endif
