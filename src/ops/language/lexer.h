/* The words of a point function's source, and errors that point at them. */
#ifndef OPS_LANGUAGE_LEXER_H
#define OPS_LANGUAGE_LEXER_H

#include "base/error.h"

#include <stdbool.h>

typedef enum token_kind { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_SYMBOL } token_kind;

typedef struct token {
    token_kind kind;
    const char *text; /* in the source */
    int length;
} token;

/* After the first error there are no more tokens and no more errors, so a parser checks `status`
 * once, at the end. */
typedef struct lexer {
    const char *source;
    token next;
    const char *taken_end; /* of the token before `next` */
    stencl_status status;
} lexer;

lexer lexer_start(const char *source);
token lexer_take(lexer *words);

/* Take the next token if it is `symbol`. The second makes it an error if not. */
bool lexer_accept(lexer *words, const char *symbol);
void lexer_expect(lexer *words, const char *symbol);

/* Sets STENCL_ERROR_COMPILE, with a message that shows the line and a caret at `where`. */
void lexer_fail(lexer *words, const char *where, const char *format, ...) PRINTF_LIKE(3, 4);

/* Ends the source early, for an error whose message is already set. */
void lexer_stop(lexer *words, stencl_status status);

/* Says that `wanted` should stand where the next token does. */
void lexer_fail_expecting(lexer *words, const char *wanted);

bool token_is(token word, const char *spelling);
bool token_equal(token a, token b);

/* For "%.*s". */
#define TOKEN_TEXT(word) (word).length, (word).text

#endif
