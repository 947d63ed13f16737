#include "data_files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILES 1000000

/* A pattern's one conversion, such as %03d. It is read here, and never handed to printf. */
typedef struct conversion {
    const char *start, *end;
    bool zeros;
    int width;
} conversion;

static bool find_conversion(const char *pattern, conversion *found)
{
    const char *start = strchr(pattern, '%');
    if (!start)
        return false;
    const bool precision = start[1] == '.';
    const char *digits = start + 1 + precision;
    const size_t length = strspn(digits, "0123456789");
    if (length > 2 || !digits[length] || !strchr("diu", digits[length]))
        return false;
    *found = (conversion){start, digits + length + 1, precision || *digits == '0',
                          (int)strtol(digits, NULL, 10)};
    return !strchr(found->end, '%');
}

static bool parse_list(data_files *files, header_lines *lines)
{
    /* A name and its line end take at least two bytes. */
    files->names = allocate_or_fail(((lines->length - lines->next) / 2 + 1) * sizeof(char *));
    if (!files->names)
        return false;
    for (;;) {
        char *line;
        if (!header_next_line(lines, &line))
            return false;
        if (!line)
            return files->count || FAILURE("the list of data files is empty");
        if (*line)
            files->names[files->count++] = line;
    }
}

/* Cuts the numbers off a pattern. A fourth one, NRRD's dimension of a part, follows from the
 * number of files. */
static bool parse_numbers(data_files *files, char *text)
{
    int64_t numbers[4] = {0, 0, 1};
    int count = 0;
    for (const char *word; (word = header_next_word(&text)); count++) {
        if (count == 4)
            return FAILURE("too many numbers follow the pattern of the data files");
        if (!header_integers("each part of the data files' range", word, &numbers[count], 1,
                             INT32_MIN))
            return false;
        if (numbers[count] > INT32_MAX)
            return FAILURE("the data files' number %s is too large", word);
    }
    if (count == 1) {
        files->first = numbers[0];
        files->open_ended = true;
        return true;
    }
    const int64_t distance = numbers[1] - numbers[0];
    if (numbers[2] == 0 || distance / numbers[2] < 0 || distance / numbers[2] >= MAX_FILES)
        return FAILURE("the data files' first number, last number and step must give 1 to %d files",
                       MAX_FILES);
    files->numbered = true;
    files->first = numbers[0];
    files->step = numbers[2];
    files->count = distance / numbers[2] + 1;
    return true;
}

bool data_files_parse(data_files *files, char *value, header_lines *lines)
{
    if (strncmp(value, "LIST", 4) == 0 &&
        (!value[4] || (header_is_space(value[4]) && !strchr(value, '.'))))
        return parse_list(files, lines);
    if (!*value)
        return FAILURE("the name of the data file is empty");
    files->names = allocate_or_fail(sizeof(char *));
    if (!files->names)
        return false;
    files->names[0] = value;
    files->count = 1;

    /* Without numbers after it, a per cent sign is part of a name. */
    char *numbers = value + strlen(value);
    while (numbers > value && strchr("0123456789- \t", numbers[-1]))
        numbers--;
    numbers += strcspn(numbers, " \t");
    if (!*numbers || !strchr(value, '%'))
        return true;
    *numbers++ = 0;
    conversion found;
    if (!find_conversion(value, &found))
        return FAILURE("the data file pattern \"%.60s\" must have one %%d and no other %%", value);
    return parse_numbers(files, numbers);
}

void data_files_complete_pattern(data_files *files, int64_t count)
{
    conversion found;
    if (files->numbered || files->count > 1 || count > MAX_FILES ||
        !find_conversion(files->names[0], &found))
        return;
    files->numbered = true;
    files->first = files->open_ended ? files->first : 1;
    files->step = 1;
    files->count = count;
}

bool data_files_exist(const data_files *files)
{
    char *path = data_files_path(files, 0);
    const bool found = path && system_exists(path);
    free(path);
    return found;
}

bool data_files_are_gzipped(const data_files *files)
{
    char *path = data_files_path(files, 0);
    system_file file = {0};
    char start[3];
    const bool gzipped = path && header_ends_with(path, ".gz") && system_open(&file, path) &&
                         system_read(&file, 0, start, sizeof start) &&
                         memcmp(start, "\x1F\x8B\x08", sizeof start) == 0;
    system_close(&file);
    free(path);
    return gzipped;
}

bool data_files_find(data_files *files, const char *header_path, bool or_gzipped)
{
    static const char *const suffixes[] = {NULL, ".gz", ".Z"};
    char *target = system_follow_link(header_path);
    /* The last is for the message, where there are no such files. */
    const char *const headers[] = {header_path, target, header_path};
    bool found = false;
    for (size_t i = 0; target && !found && i < COUNT_OF(headers); i++) {
        free(files->folder);
        files->folder = join_or_fail(headers[i], system_folder_length(headers[i]), "");
        if (!files->folder)
            break;
        for (size_t k = 0; !found && k < (or_gzipped ? COUNT_OF(suffixes) : 1); k++) {
            files->suffix = suffixes[k];
            found = i + 1 == COUNT_OF(headers) || data_files_exist(files);
        }
    }
    free(target);
    return found;
}

void data_files_free(data_files *files)
{
    free((void *)files->names);
    free(files->folder);
}

char *data_files_path(const data_files *files, int64_t index)
{
    const char *name = files->names[files->numbered ? 0 : index];
    header_draft path = {0};
    draft_text(&path, "%s", system_is_absolute(name) ? "" : files->folder);
    conversion found;
    if (files->numbered && find_conversion(name, &found)) {
        draft_bytes(&path, name, (size_t)(found.start - name));
        draft_text(&path, found.zeros ? "%0*" PRId64 : "%*" PRId64, found.width,
                   files->first + index * files->step);
        name = found.end;
    }
    draft_text(&path, "%s%s", name, files->suffix ? files->suffix : "");
    if (!path.failed)
        return path.bytes;
    free(path.bytes);
    return NULL;
}
