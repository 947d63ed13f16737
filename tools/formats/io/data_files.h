/* The files that a detached header names as holding its data, each an equal part. */
#ifndef FORMATS_DATA_FILES_H
#define FORMATS_DATA_FILES_H

#include "header.h"

typedef struct data_files {
    int64_t count; /* 0 if the data follows the header */
    char **names;  /* `count` of them, or one pattern. They point into the header's text. */
    bool numbered;
    int64_t first, step;
} data_files;

/* Parses the forms that NRRD and MetaImage share: a name; "LIST" with the names on the remaining
 * lines; or a pattern with a first number, a last and a step. The caller frees `names`. */
bool data_files_parse(data_files *files, char *value, header_lines *lines);

/* The path of one file, in new memory. */
char *data_files_path(const data_files *files, int64_t index, const char *header_path);

#endif
