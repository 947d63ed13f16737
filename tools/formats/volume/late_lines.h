/* Lines that were added after the end of a header, where other programs do not read them. */
#ifndef FORMATS_VOLUME_LATE_LINES_H
#define FORMATS_VOLUME_LATE_LINES_H

#include "reader.h"

/* Refuses a line with one of `keys` among the rest of the reader's lines, and notes any other
 * unless data follows the header. `end` says what ended it. Such a line is the likely cause if the
 * file has not `opened`; without one, that failure stands. */
bool late_lines_check(image_reader *reader, const header_word *keys, const char *end, bool opened);

#endif
