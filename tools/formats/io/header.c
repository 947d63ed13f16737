#include "header.h"

#include "samples.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool header_load(header_lines *lines, const system_file *file)
{
    const size_t length = (size_t)smaller(file->size, HEADER_LIMIT);
    char *text = allocate_or_fail(length + 1);
    *lines = (header_lines){.text = text, .length = length, .line_end = '\n'};
    if (!text || !system_read(file, 0, text, length))
        return false;
    lines->whole_file = file->size <= HEADER_LIMIT;
    if (header_starts_with(text, "\xEF\xBB\xBF"))
        lines->next = 3;
    const char *end = text + strcspn(text, "\r\n");
    if (end[0] == '\r' && end[strspn(end, "\r")] != '\n')
        lines->line_end = '\r';
    return true;
}

bool header_next_line(header_lines *lines, char **line)
{
    char *start = lines->text + lines->next;
    const size_t left = lines->length - lines->next;
    char *end = memchr(start, lines->line_end, left);
    if (!end && !lines->whole_file)
        return FAILURE("the header is longer than the limit of %d bytes", HEADER_LIMIT);
    const size_t length = end ? (size_t)(end - start) : left;
    if (memchr(start, 0, length))
        return FAILURE("the header runs into binary data at byte %zu", lines->next);
    start[length] = 0;
    lines->next += length + (end != NULL);
    *line = left ? header_trim(start) : NULL;
    return true;
}

bool header_is_space(char character)
{
    return isspace((unsigned char)character);
}

static const char *skip_spaces(const char *text)
{
    while (header_is_space(*text))
        text++;
    return text;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

bool header_equals(const char *text, const char *word)
{
    for (;; text++, word++) {
        text = skip_spaces(text);
        word = skip_spaces(word);
        if (!*text || !same_letter(*text, *word))
            return *text == *word;
    }
}

bool header_starts_with(const char *text, const char *start)
{
    for (; *start; text++, start++)
        if (!same_letter(*text, *start))
            return false;
    return true;
}

bool header_ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) &&
           header_starts_with(text + strlen(text) - strlen(end), end);
}

int header_meaning(const header_word *table, const char *text, int otherwise)
{
    for (; table->word; table++)
        if (header_equals(text, table->word))
            return table->meaning;
    return otherwise;
}

const char *header_word_for(const header_word *table, int meaning)
{
    while (table->word && table->meaning != meaning)
        table++;
    return table->word;
}

bool header_keep(const header_word *keys, char **values, const char *key, char *value)
{
    const int index = header_meaning(keys, key, -1);
    if (index < 0)
        return true;
    if (values[index] && !header_equals(values[index], value))
        return FAILURE("the header gives %s twice, as \"%.60s\" and as \"%.60s\"",
                       header_word_for(keys, index), values[index], value);
    values[index] = value;
    return true;
}

char *header_trim(char *text)
{
    text += skip_spaces(text) - text;
    for (size_t length = strlen(text); length && header_is_space(text[length - 1]);)
        text[--length] = 0;
    return text;
}

char *header_next_word(char **text)
{
    if (!*text || !*skip_spaces(*text))
        return NULL;
    char *start = *text + (skip_spaces(*text) - *text);
    const bool quoted = *start == '"';
    start += quoted;
    char *end = start;
    while (*end && (quoted ? *end != '"' : !header_is_space(*end)))
        end += quoted && end[0] == '\\' && end[1] ? 2 : 1;
    *text = *end ? end + 1 : end;
    *end = 0;
    return start;
}

static bool is_word(const char *start, const char *end)
{
    return end != start && (!*end || header_is_space(*end));
}

bool header_numbers(const char *key, const char *text, double *numbers, int count)
{
    const char *at = text;
    for (int i = 0; at && i < count; i++) {
        char *end;
        numbers[i] = strtod(at, &end);
        at = is_word(at, end) ? end : NULL;
    }
    return !text || (at && !*skip_spaces(at)) ||
           FAILURE("%s must be %d number%s, not \"%.60s\"", key, count, count == 1 ? "" : "s",
                   text);
}

bool header_integers(const char *key, const char *text, int64_t *integers, int count,
                     int64_t lowest)
{
    const char *at = text;
    for (int i = 0; at && i < count; i++) {
        char *end;
        errno = 0;
        integers[i] = strtoll(at, &end, 10);
        if (errno == ERANGE)
            return FAILURE("%s \"%.60s\" is too large", key, text);
        at = is_word(at, end) && integers[i] >= lowest ? end : NULL;
    }
    return !text || (at && !*skip_spaces(at)) ||
           FAILURE("%s must be %d whole number%s of at least %" PRId64 ", not \"%.60s\"", key,
                   count, count == 1 ? "" : "s", lowest, text);
}

/* Makes room for `count` more bytes, and gives their place. */
static char *extend(header_draft *draft, size_t count)
{
    char *bytes = draft->failed ? NULL : realloc(draft->bytes, draft->length + count + 1);
    if (!bytes) {
        failure_set("out of memory for the header");
        draft->failed = true;
        return NULL;
    }
    draft->bytes = bytes;
    draft->length += count;
    bytes[draft->length] = 0;
    return bytes + draft->length - count;
}

void draft_bytes(header_draft *draft, const void *bytes, size_t count)
{
    char *place = extend(draft, count);
    if (place)
        memcpy(place, bytes, count);
}

void draft_text(header_draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t count = (size_t)larger(vsnprintf(NULL, 0, format, arguments), 0);
    va_end(arguments);
    char *place = extend(draft, count);
    va_start(arguments, format);
    if (place)
        (void)vsnprintf(place, count + 1, format, arguments);
    va_end(arguments);
}

void draft_number(header_draft *draft, const char *before, double number, const char *after)
{
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, number + 0.0); /* -0 becomes 0 */
        if (strtod(text, NULL) == number)
            break;
    }
    draft_text(draft, "%s%s%s", before, text, after);
}
