/* JSON on standard output. In every call, `key` is NULL for a value outside an object. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <stdbool.h>

/* `bracket` is one of "{[" or "}]". Closing the outermost ends the line. */
void json_open(const char *key, char bracket);
void json_close(char bracket);

void json_text(const char *key, const char *text); /* what is not UTF-8 becomes U+FFFD */
void json_number(const char *key, double number);  /* NaN and infinities become null */
void json_numbers(const char *key, const double *numbers, int count);
void json_boolean(const char *key, bool value);

#endif
