/* The description of OME-TIFF. Only attributes of a few elements matter, so it is scanned for
 * those, and no entity is ever expanded. */
#include "tiff_stack.h"

#include <inttypes.h>
#include <stdio.h>

#define SPACES " \t\r\n"

typedef char attribute_text[64];

/* The attributes of the next element called `name`, in any namespace; or NULL. */
static const char *find_element(const char *xml, const char *name)
{
    for (const char *at = strchr(xml, '<'); at; at = at ? strchr(at, '<') : NULL) {
        if (header_starts_with(at, "<!--") || header_starts_with(at, "<![CDATA[")) {
            at = strstr(at, at[2] == '-' ? "-->" : "]]>");
            continue;
        }
        at++;
        const size_t prefix = strcspn(at, SPACES "/<>:");
        at += at[prefix] == ':' ? prefix + 1 : 0;
        const size_t length = strcspn(at, SPACES "/<>");
        if (length == strlen(name) && strncmp(at, name, length) == 0)
            return at + length;
    }
    return NULL;
}

/* Gives `text`, with the attribute's value in it; or NULL. */
static const char *find_attribute(const char *at, const char *name, attribute_text text)
{
    for (;;) {
        const char *key = at + strspn(at, SPACES);
        const size_t length = strcspn(key, SPACES "=/<>");
        const char *quote = key + length + strspn(key + length, SPACES "=");
        const char *end = *quote == '"' || *quote == '\'' ? strchr(quote + 1, *quote) : NULL;
        if (!end)
            return NULL;
        if (length == strlen(name) && strncmp(key, name, length) == 0) {
            (void)snprintf(text, sizeof(attribute_text), "%.*s", (int)(end - quote - 1), quote + 1);
            return text;
        }
        at = end + 1;
    }
}

static bool get_integer(const char *element, const char *name, int64_t *value, int64_t lowest)
{
    attribute_text text;
    return header_integers(name, find_attribute(element, name, text), value, 1, lowest);
}

static bool get_number(const char *element, const char *name, double *value)
{
    attribute_text text;
    return header_numbers(name, find_attribute(element, name, text), value, 1);
}

/* `letters` and `sizes` become the axes of pages, the fastest first. */
static bool parse_order(const tiff_stack *stack, const char *pixels, char *letters, int64_t *sizes)
{
    attribute_text text = "";
    find_attribute(pixels, "DimensionOrder", text);
    if (strlen(text) != 5 || strncmp(text, "XY", 2) != 0 || !strchr(text, 'Z') ||
        !strchr(text, 'C') || !strchr(text, 'T'))
        return FAILURE("OME's DimensionOrder \"%s\" is not valid", text);
    memcpy(letters, text + 2, 4);

    const tiff_format *format = &stack->format;
    int64_t width = format->width;
    int64_t height = format->height;
    if (!get_integer(pixels, "SizeX", &width, 1) || !get_integer(pixels, "SizeY", &height, 1))
        return false;
    if (width != format->width || height != format->height)
        return FAILURE("OME's SizeX and SizeY are not those of the pages");
    for (int i = 0; i < 3; i++) {
        const char name[] = {'S', 'i', 'z', 'e', letters[i], 0};
        sizes[i] = 1;
        if (!get_integer(pixels, name, &sizes[i], 1))
            return false;
        if (letters[i] == 'C' && sizes[i] % format->samples == 0)
            sizes[i] /= format->samples; /* SizeC counts the samples of each page too */
    }
    return true;
}

/* A TiffData element puts a run of planes on a run of pages. */
static bool place_run(const tiff_stack *stack, const char *run, const char *letters,
                      const int64_t *sizes, int64_t *placed)
{
    int64_t plane = 0;
    for (int i = 2; i >= 0; i--) {
        const char name[] = {'F', 'i', 'r', 's', 't', letters[i], 0};
        int64_t index = 0;
        if (!get_integer(run, name, &index, 0))
            return false;
        if (index >= sizes[i])
            return FAILURE("OME's %s=%" PRId64 " lies outside the image", name, index);
        plane = plane * sizes[i] + index;
    }
    attribute_text text;
    int64_t page = 0;
    int64_t count = find_attribute(run, "IFD", text) ? 1 : stack->planes - plane;
    if (!get_integer(run, "IFD", &page, 0) || !get_integer(run, "NumPlanes", &count, 0) ||
        !get_integer(run, "PlaneCount", &count, 0))
        return false;
    if (count > stack->pages - page || count > stack->planes - plane)
        return FAILURE("OME's TiffData names pages or planes that are not there");
    for (int64_t i = 0; i < count; i++) {
        if (stack->page_of_plane[plane + i] >= 0)
            return FAILURE("OME's TiffData names plane %" PRId64 " twice", plane + i);
        stack->page_of_plane[plane + i] = (int32_t)(page + i);
    }
    *placed += count;
    return true;
}

static bool place_planes(tiff_stack *stack, const char *pixels, const char *letters,
                         const int64_t *sizes)
{
    if (stack->planes > stack->pages)
        return FAILURE("OME's sizes make %" PRId64 " planes, but there are %" PRId64
                       " pages (a set of several files is not supported)",
                       stack->planes, stack->pages);
    const char *run = find_element(pixels, "TiffData");
    if (!run)
        return true;
    const size_t bytes = (size_t)stack->planes * sizeof *stack->page_of_plane;
    stack->page_of_plane = allocate_or_fail(bytes);
    if (!stack->page_of_plane)
        return false;
    memset(stack->page_of_plane, -1, bytes);
    int64_t placed = 0;
    for (; run; run = find_element(run, "TiffData"))
        if (!place_run(stack, run, letters, sizes, &placed))
            return false;
    return placed == stack->planes ||
           FAILURE("OME's TiffData gives a page for only %" PRId64 " of %" PRId64 " planes", placed,
                   stack->planes);
}

static bool parse_geometry(const char *pixels, image_info *info)
{
    static const char *const names[][2] = {{"PhysicalSizeX", "PhysicalSizeXUnit"},
                                           {"PhysicalSizeY", "PhysicalSizeYUnit"},
                                           {"PhysicalSizeZ", "PhysicalSizeZUnit"}};
    for (int axis = 0; axis < 3; axis++) {
        attribute_text unit = "um";
        double size = 0;
        find_attribute(pixels, names[axis][1], unit);
        if (!get_number(pixels, names[axis][0], &size) ||
            !tiff_stack_set_spacing(info, axis, size, unit))
            return false;
    }
    double interval = 0;
    if (!get_number(pixels, "TimeIncrement", &interval))
        return false;
    if (info->time_axes && interval > 0) {
        attribute_text unit = "s";
        find_attribute(pixels, "TimeIncrementUnit", unit);
        info->spacing[0] = interval;
        unit_set(info->time_unit, unit);
    }
    return true;
}

bool tiff_ome_parse(tiff_stack *stack, const char *xml, image_info *info)
{
    const char *pixels = find_element(xml, "Pixels");
    if (!pixels)
        return FAILURE("OME-TIFF whose Pixels are described in another file is not supported");
    if (find_element(pixels, "Pixels"))
        return FAILURE("OME-TIFF with several images (series) is not supported");
    char letters[4];
    int64_t sizes[3];
    return parse_order(stack, pixels, letters, sizes) &&
           tiff_stack_arrange(stack, letters, sizes, info) &&
           place_planes(stack, pixels, letters, sizes) && parse_geometry(pixels, info);
}
