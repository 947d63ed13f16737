#include "tiff_shape.h"

#include "description.h"
#include "io/header.h"

#include <ctype.h>
#include <stdlib.h>

#define SPACES " \t\r\n"

static const char *skip_string(const char *at)
{
    for (at++; *at && *at != '"'; at++)
        at += at[0] == '\\' && at[1];
    return at + (*at != 0);
}

/* The value of a key of the outermost object, or NULL. The user's own metadata lies among them. */
static const char *find_value(const char *at, const char *quoted_key)
{
    for (int depth = 0; *at;) {
        if (*at != '"') {
            depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
            at++;
            continue;
        }
        const bool wanted = depth == 1 && strncmp(at, quoted_key, strlen(quoted_key)) == 0;
        at = skip_string(at);
        at += strspn(at, SPACES);
        if (wanted && *at == ':')
            return at + 1 + strspn(at + 1, SPACES);
    }
    return NULL;
}

static bool parse_sizes(const char *at, tiff_shape *shape)
{
    for (int64_t elements = 1; *at == (shape->count ? ',' : '[');) {
        char *end;
        const int64_t size = strtoll(at + 1, &end, 10);
        if (shape->count == (int)COUNT_OF(shape->sizes) || size < 1 ||
            size > MAX_ELEMENTS / elements)
            return false;
        elements *= shape->sizes[shape->count++] = size;
        at = end + strspn(end, SPACES);
    }
    return shape->count && *at == ']';
}

static void parse_letters(const char *at, tiff_shape *shape)
{
    const size_t length = *at == '"' ? strcspn(at + 1, "\"") : 0;
    char *letters = shape->letters;
    for (size_t i = 0; length < sizeof shape->letters && i < length; i++)
        letters[i] = (char)toupper((unsigned char)at[1 + i]);
}

/* Whether they name each axis, and some of space, each once. */
static bool letters_fit(const tiff_shape *shape)
{
    const char *letters = shape->letters;
    bool fit = strlen(letters) == (size_t)shape->count && strpbrk(letters, "YX");
    for (const char *letter = "ZYX"; *letter; letter++)
        fit = fit && strchr(letters, *letter) == strrchr(letters, *letter);
    return fit;
}

/* Gives how many axes the page has. */
static int list_page_sizes(const tiff_format *format, int64_t sizes[3])
{
    int count = 0;
    if (format->planar)
        sizes[count++] = format->samples;
    sizes[count++] = format->height;
    sizes[count++] = format->width;
    if (!format->planar && format->samples > 1)
        sizes[count++] = format->samples;
    return count;
}

/* Axes of size 1 may stand anywhere, in either. */
static bool match_page(tiff_shape *shape, const int64_t *page_sizes, int page_axes)
{
    shape->leading = shape->count;
    for (int i = page_axes - 1; i >= 0; i--) {
        if (page_sizes[i] == 1)
            continue;
        while (shape->leading && shape->sizes[shape->leading - 1] == 1)
            shape->leading--;
        if (!shape->leading || shape->sizes[--shape->leading] != page_sizes[i])
            return false;
    }
    shape->planes = 1;
    for (int i = 0; i < shape->leading; i++)
        shape->planes *= shape->sizes[i];
    return true;
}

static void parse(const char *json, const tiff_format *format, tiff_shape *shape)
{
    const char *sizes = find_value(json, "\"shape\"");
    const char *letters = find_value(json, "\"axes\"");
    const char *truncated = find_value(json, "\"truncated\"");
    shape->given = (sizes && *sizes == '[') || (letters && *letters == '"');
    shape->truncated = truncated && header_starts_with(truncated, "true");
    if (letters)
        parse_letters(letters, shape);
    int64_t page_sizes[3];
    const int page_axes = list_page_sizes(format, page_sizes);
    if (sizes) {
        shape->fits = parse_sizes(sizes, shape) && match_page(shape, page_sizes, page_axes);
    } else {
        shape->count = (int)strlen(shape->letters);
        shape->leading = shape->count - page_axes;
        shape->planes = shape->leading == 0;
        shape->fits = (shape->leading == 0 || shape->leading == 1) && letters_fit(shape);
        if (shape->fits)
            memcpy(shape->sizes + shape->leading, page_sizes, (size_t)page_axes * sizeof(int64_t));
    }
    if (!letters_fit(shape))
        *shape->letters = 0;
}

bool tiff_shape_read(const tiff_tags *tags, const tiff_format *format, tiff_shape *shape)
{
    *shape = (tiff_shape){0};
    /* tifffile's is the second, where the user gave a description too. */
    for (int repeat = 1; repeat >= 0 && !shape->given; repeat--) {
        tiff_value text;
        if (!tiff_tags_get(tags, TIFFTAG_IMAGEDESCRIPTION, repeat, &text))
            return false;
        if (text.data && text.data[strspn(text.data, SPACES)] == '{')
            parse(text.data, format, shape);
        if (!shape->given)
            *shape = (tiff_shape){0};
        free(text.data);
    }
    return true;
}

bool tiff_shape_is_stack(const tiff_shape *shape)
{
    bool stack = shape->planes != 1;
    for (int i = 0; shape->letters[i]; i++)
        stack = stack || (shape->sizes[i] > 1 && strchr("TZ", shape->letters[i]));
    return shape->fits && stack;
}

char tiff_shape_name(const tiff_shape *shape, int index)
{
    const char *letters = shape->letters;
    if (*letters && strchr("ZYX", letters[index]))
        return (char)tolower((unsigned char)letters[index]);
    if (*letters && strchr("CS", letters[index]))
        return 'c';
    /* Q and I are tifffile's letters for an axis of unknown meaning. The fastest such is z. */
    int z = -1;
    for (int i = 0; i < (*letters ? shape->count : shape->leading); i++)
        if (shape->sizes[i] > 1 && (!*letters || strchr("QI?", letters[i])))
            z = i;
    return index == z && !strchr(letters, 'Z') ? 'z' : 't';
}
