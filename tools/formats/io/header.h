/* Reading and writing headers of text. */
#ifndef FORMATS_HEADER_H
#define FORMATS_HEADER_H

#include "failure.h"
#include "os.h"

#define HEADER_LIMIT (1 << 20)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The start of a file, taken line by line. The caller frees `text`. */
typedef struct header_lines {
    char *text;
    size_t length;
    size_t next; /* the offset of the next line, which is also its offset in the file */
    char line_end;
    bool whole_file;
} header_lines;

bool header_load(header_lines *lines, const system_file *file);

/* Gives the next line, trimmed, or NULL at the end of the file. Fails past HEADER_LIMIT. */
bool header_next_line(header_lines *lines, char **line);

/* A word of a header and what it stands for. Tables of them end with a NULL word. */
typedef struct header_word {
    const char *word;
    int meaning;
} header_word;

/* These compare without regard to case. */
bool header_equals(const char *text, const char *word); /* ignores white space too */
bool header_starts_with(const char *text, const char *start);
bool header_ends_with(const char *text, const char *end);
int header_meaning(const header_word *table, const char *text, int otherwise);

/* The first word of the table with that meaning, or NULL. */
const char *header_word_for(const header_word *table, int meaning);

/* Files `value` under the meaning of `key`, if it has one. Fails on a second, different value. */
bool header_keep(const header_word *keys, char **values, const char *key, char *value);

bool header_is_space(char character);
char *header_trim(char *text);

/* Cuts the next word or "quoted text" out of `*text`; NULL if there is none. */
char *header_next_word(char **text);

/* These parse the value of `key`, and leave the result as it is if `text` is NULL. */
bool header_numbers(const char *key, const char *text, double *numbers, int count);
bool header_integers(const char *key, const char *text, int64_t *integers, int count,
                     int64_t lowest);

/* A header being written. All zero is an empty one. The caller frees `bytes`. */
typedef struct header_draft {
    char *bytes; /* followed by a zero byte */
    size_t length;
    bool failed; /* memory ran out, and the message says so */
} header_draft;

void draft_bytes(header_draft *draft, const void *bytes, size_t count);
void draft_text(header_draft *draft, const char *format, ...) FORMAT_CHECKED(2, 3);

/* `before`, then `number` in as few digits as read back exactly, then `after`. */
void draft_number(header_draft *draft, const char *before, double number, const char *after);

#endif
