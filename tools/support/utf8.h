/* Text from files and drivers, which may hold any bytes. */
#ifndef SUPPORT_UTF8_H
#define SUPPORT_UTF8_H

#include <stdint.h>

/* Gives the bytes of the character at `text`, or 0 if they are not UTF-8. */
int utf8_decode(const char *text, uint32_t *code);

/* Puts ? for what is not UTF-8, and for control characters but those in `spared`. */
void utf8_make_printable(char *text, const char *spared);

#endif
