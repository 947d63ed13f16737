#include "ops/language/lexer.h"

#include "base/integers.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_TOKEN_LENGTH = 100, SHOWN_EACH_WAY = 80 };

/* <ctype.h> follows the locale. */
static const char DIGITS[] = "0123456789";
static const char NAME_CHARACTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c) != NULL;
}

static bool continues_character(char c)
{
    return ((unsigned char)c & 0xC0) == 0x80;
}

static int count_characters(const char *from, const char *end)
{
    int count = 0;
    for (; from < end; from++)
        count += !continues_character(*from);
    return count;
}

static void show_error(const char *source, const char *where, const char *reason)
{
    size_t line_number = 1;
    const char *line = source;
    for (const char *c = source; c < where; c++) {
        if (*c == '\n') {
            line_number++;
            line = c + 1;
        }
    }
    const char *first = where - min64(where - line, SHOWN_EACH_WAY);
    const char *end = where + min64((int64_t)strcspn(where, "\r\n"), SHOWN_EACH_WAY);
    while (first < where && continues_character(*first))
        first++;
    while (end > where && continues_character(*end))
        end--;

    /* A tab would move the line away from its caret. */
    char shown[2 * SHOWN_EACH_WAY + 1] = "";
    memcpy(shown, first, (size_t)(end - first));
    for (char *c = shown; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    error_set("line %zu, column %d: %s\n    %s\n    %*s^", line_number,
              count_characters(line, where) + 1, reason, shown, count_characters(first, where), "");
}

void lexer_stop(lexer *words, stencl_status status)
{
    if (words->status == STENCL_OK)
        words->status = status;
    words->next = (token){TOKEN_END, words->taken_end, 0};
}

void lexer_fail(lexer *words, const char *where, const char *format, ...)
{
    if (words->status != STENCL_OK)
        return;
    char reason[4 * MAX_TOKEN_LENGTH];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    show_error(words->source, where, reason);
    lexer_stop(words, STENCL_ERROR_COMPILE);
}

void lexer_fail_expecting(lexer *words, const char *wanted)
{
    const token found = words->next;
    /* What is missing at the end of a line is shown there, and not on the next. */
    const bool line_ends =
        found.kind == TOKEN_END || words->taken_end + strcspn(words->taken_end, "\n") < found.text;
    const char *where =
        line_ends && words->taken_end > words->source ? words->taken_end : found.text;
    if (found.kind == TOKEN_END)
        lexer_fail(words, where, "expected %s, but the source ends", wanted);
    else
        lexer_fail(words, where, "expected %s before '%.*s'", wanted, TOKEN_TEXT(found));
}

static const char *skip_blanks(lexer *words, const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n");
        if (strncmp(at, "//", 2) == 0) {
            at += strcspn(at, "\n");
        } else if (strncmp(at, "/*", 2) == 0) {
            const char *close = strstr(at + 2, "*/");
            if (!close) {
                lexer_fail(words, at, "this comment never ends");
                return at;
            }
            at = close + 2;
        } else {
            return at;
        }
    }
}

static const char *number_end(lexer *words, const char *at)
{
    at += strspn(at, DIGITS);
    if (*at == '.')
        at += 1 + strspn(at + 1, DIGITS);
    if (is_one_of(*at, "eE")) {
        const char *exponent = at + 1 + is_one_of(at[1], "+-");
        if (is_one_of(*exponent, DIGITS))
            at = exponent + strspn(exponent, DIGITS);
    }
    if (*at == '.' || is_one_of(*at, NAME_CHARACTERS))
        lexer_fail(words, at, "a number is decimal and has no suffix, as in 2, 0.5 or 1e-3");
    return at;
}

static const char *symbol_end(lexer *words, const char *at)
{
    static const char *const pairs[] = {"<=", ">=", "==", "!=", "&&", "||"};
    for (int k = 0; k < COUNT_OF(pairs); k++)
        if (strncmp(at, pairs[k], 2) == 0)
            return at + 2;
    /* Read as two signs, these would quietly mean something else than in C. */
    if (is_one_of(*at, "+-") && at[1] == at[0])
        lexer_fail(words, at, "there is no operator '%.2s'", at);
    else if (!is_one_of(*at, "+-*/<>!?:=,;()[]"))
        lexer_fail(words, at, "this character has no meaning in a point function");
    return at + 1;
}

static void scan(lexer *words)
{
    const char *at = skip_blanks(words, words->taken_end);
    const char *end = at;
    token_kind kind = TOKEN_END;
    if (is_one_of(at[*at == '.'], DIGITS)) {
        kind = TOKEN_NUMBER;
        end = number_end(words, at);
    } else if (is_one_of(*at, NAME_CHARACTERS)) {
        kind = TOKEN_NAME;
        end = at + strspn(at, NAME_CHARACTERS);
    } else if (*at != '\0') {
        kind = TOKEN_SYMBOL;
        end = symbol_end(words, at);
    }
    if (end - at > MAX_TOKEN_LENGTH)
        lexer_fail(words, at, "a name or number has at most %d characters", MAX_TOKEN_LENGTH);
    if (words->status == STENCL_OK)
        words->next = (token){kind, at, (int)(end - at)};
}

lexer lexer_start(const char *source)
{
    lexer words = {.source = source, .taken_end = source};
    scan(&words);
    return words;
}

token lexer_take(lexer *words)
{
    const token taken = words->next;
    if (taken.kind != TOKEN_END) {
        words->taken_end = taken.text + taken.length;
        scan(words);
    }
    return taken;
}

bool lexer_accept(lexer *words, const char *symbol)
{
    if (!token_is(words->next, symbol))
        return false;
    lexer_take(words);
    return true;
}

void lexer_expect(lexer *words, const char *symbol)
{
    if (!lexer_accept(words, symbol)) {
        const char quoted[] = {'\'', *symbol, '\'', '\0'};
        lexer_fail_expecting(words, quoted);
    }
}

bool token_equal(token a, token b)
{
    return a.length == b.length && memcmp(a.text, b.text, (size_t)a.length) == 0;
}

bool token_is(token word, const char *spelling)
{
    return token_equal(word, (token){.text = spelling, .length = (int)strlen(spelling)});
}
