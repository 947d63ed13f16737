/* Small files with headers of text, as the specifications allow them and as they do not. */
#ifndef TESTS_FORMATS_HEADERS_H
#define TESTS_FORMATS_HEADERS_H

#include <stddef.h>

typedef struct sample_file {
    const char *path;
    const char *text;
    /* Of a valid file, its shape, channels, spacing, origin and unit as summarise() has them; of
     * another, the cause that its error must name. */
    const char *expected;
} sample_file;

/* Both end with a NULL path. Valid files hold the values 1 to 6. */
extern const sample_file valid_files[];
extern const sample_file invalid_files[];

/* Writes the data files that the detached headers name. */
void put_data_files(void);

#endif
