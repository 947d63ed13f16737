#include "late_lines.h"

#include <stdio.h>
#include <stdlib.h>

/* Then it is data, whatever its bytes spell. */
static bool rest_is_the_array(const image_reader *reader)
{
    const image_info *info = &reader->info;
    return !reader->data_files.count &&
           reader->file.size - (int64_t)reader->lines.next ==
               image_elements(info) * (int64_t)image_type_size(info->stored_type);
}

bool late_lines_check(image_reader *reader, const header_word *keys, const char *end, bool opened)
{
    if (opened && rest_is_the_array(reader))
        return true;
    const char *at = reader->lines.text + reader->lines.next;
    header_draft listed = {0};
    for (at += strspn(at, " \t\r\n"); *at; at += strspn(at, " \t\r\n")) {
        char line[72];
        char key[sizeof line];
        const size_t length = strcspn(at, "\r\n");
        (void)snprintf(line, sizeof line, "%.*s", (int)length, at);
        at += length;
        if (*line == '#')
            continue;
        const size_t key_length = strcspn(line, "=:");
        (void)snprintf(key, sizeof key, "%.*s", (int)key_length, line);
        if (line[key_length] && strncmp(line + key_length, ":=", 2) != 0 &&
            header_meaning(keys, key, -1) >= 0)
            draft_text(&listed, "%s\"%s\"", listed.length ? ", " : "", line);
        else if (!reader->data_files.count)
            break;
        else
            reader_note(reader, "the line \"%s\" is not read, since it follows %s", line, end);
    }
    const bool clean = !listed.length && !listed.failed;
    if (listed.length)
        failure_set("the header ends with %s, so these lines must come before that: %s", end,
                    listed.bytes);
    free(listed.bytes);
    return clean && opened;
}
