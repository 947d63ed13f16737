#include "json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int depth;
static bool follows_value;

static void start_value(const char *key)
{
    if (follows_value)
        fputs(", ", stdout);
    if (key)
        printf("\"%s\": ", key);
    follows_value = true;
}

void json_open(const char *key, char bracket)
{
    start_value(key);
    putchar(bracket);
    depth++;
    follows_value = false;
}

void json_close(char bracket)
{
    putchar(bracket);
    follows_value = --depth > 0;
    if (depth == 0)
        putchar('\n');
}

/* The bytes in the UTF-8 character at `text`, or 0 if there is none. */
static int character_length(const unsigned char *text)
{
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80)
        return 1;
    if (*text < 0xC0 || *text >= 0xF8)
        return 0;
    int length = 2 + (*text >= 0xE0) + (*text >= 0xF0);
    unsigned code = *text & (0x7FU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

void json_text(const char *key, const char *text)
{
    start_value(key);
    putchar('"');
    while (*text) {
        const unsigned char *bytes = (const unsigned char *)text;
        int length = character_length(bytes);
        if (length == 0)
            fputs("\\ufffd", stdout);
        else if (*bytes < ' ' || *bytes == '"' || *bytes == '\\')
            printf("\\u%04x", *bytes);
        else
            printf("%.*s", length, text);
        text += length ? length : 1;
    }
    putchar('"');
}

void json_number(const char *key, double number)
{
    char text[32] = "null";
    for (int digits = 15; digits <= 17 && isfinite(number); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    start_value(key);
    fputs(text, stdout);
}

void json_numbers(const char *key, const double *numbers, int count)
{
    json_open(key, '[');
    for (int i = 0; i < count; i++)
        json_number(NULL, numbers[i]);
    json_close(']');
}

void json_boolean(const char *key, bool value)
{
    start_value(key);
    fputs(value ? "true" : "false", stdout);
}
