/* Formats that are not read, so that a refusal can say what the file is and what to do with it. */
#ifndef FORMATS_FOREIGN_H
#define FORMATS_FOREIGN_H

#include <stdbool.h>

/* Each fails, with advice, if it knows what it is given. `start` is as for format_recognise(). */
bool foreign_check_file(const unsigned char *start, const char *path);
bool foreign_check_folder(const char *path);

/* The same for a folder whose first files are the slices of a DICOM series. */
bool foreign_check_series(const char *folder);

#endif
