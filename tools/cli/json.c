#include "json.h"

#include "utf8.h"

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

void json_text(const char *key, const char *text)
{
    start_value(key);
    putchar('"');
    while (*text) {
        uint32_t code;
        int length = utf8_decode(text, &code);
        if (length == 0)
            fputs("\\ufffd", stdout);
        else if (code < ' ' || code == '"' || code == '\\')
            printf("\\u%04x", (unsigned)code);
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
