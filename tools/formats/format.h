/* The table of formats. */
#ifndef FORMATS_FORMAT_H
#define FORMATS_FORMAT_H

#include "image.h"

#define FORMAT_PROBE_BYTES 512

/* By the first bytes of the file, padded with zeros and followed by one; else by its name.
 * Fails for a format that is known and not read. */
bool format_recognise(const unsigned char *start, const char *path, image_format *format);

bool format_open(image_format format, image_reader *reader);
bool format_start(image_format format, image_writer *writer);

#endif
