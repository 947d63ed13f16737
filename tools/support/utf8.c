#include "utf8.h"

#include <stdbool.h>
#include <string.h>

int utf8_decode(const char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = *bytes;
    if (*bytes < 0x80)
        return 1;
    if (*bytes < 0xC0 || *bytes >= 0xF8)
        return 0;
    const int length = 2 + (*bytes >= 0xE0) + (*bytes >= 0xF0);
    *code &= 0x7FU >> length;
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3FU);
    }
    const bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code >= least[length] && *code <= 0x10FFFF && !surrogate ? length : 0;
}

void utf8_make_printable(char *text, const char *spared)
{
    while (*text) {
        uint32_t code;
        const int length = utf8_decode(text, &code);
        if (length && (code >= ' ' || strchr(spared, *text)) && (code < 0x7F || code >= 0xA0))
            text += length;
        else
            *text++ = '?';
    }
}
