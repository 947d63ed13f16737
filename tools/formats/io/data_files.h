/* The files that a detached header names as holding its data, each an equal part. */
#ifndef FORMATS_DATA_FILES_H
#define FORMATS_DATA_FILES_H

#include "header.h"

typedef struct data_files {
    int64_t count; /* 0 if the data follows the header */
    char **names;  /* `count` of them, or one pattern. They point into the header's text. */
    bool numbered;
    bool open_ended; /* the pattern came with only its first number */
    int64_t first, step;
    char *folder;       /* of names that are not absolute */
    const char *suffix; /* for each name, or NULL */
} data_files;

/* Parses the forms that NRRD and MetaImage share: a name; "LIST" with the names on the remaining
 * lines; or a pattern with a first number, a last and a step. */
bool data_files_parse(data_files *files, char *value, header_lines *lines);

/* Takes a pattern that lacks its last number, or both, for `count` files, as MetaImage does. */
void data_files_complete_pattern(data_files *files, int64_t count);

/* Chooses the folder: that of the header, or where that is a symbolic link with no such data
 * beside it, that of its target. With `or_gzipped`, the names may lack their .gz or .Z. */
bool data_files_find(data_files *files, const char *header_path, bool or_gzipped);

/* Whether the first of them is there. */
bool data_files_exist(const data_files *files);

/* Whether the first is named .gz, and starts as gzip does. */
bool data_files_are_gzipped(const data_files *files);

/* The path of one file, in new memory. */
char *data_files_path(const data_files *files, int64_t index);

void data_files_free(data_files *files);

#endif
