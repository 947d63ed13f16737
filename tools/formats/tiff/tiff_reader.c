/* Reading TIFF: the planes of one image, one after the other. */
#include "geotiff.h"
#include "tiff_stack.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_LANES = 256 };

/* A pixel's channels may lie in several layers: pages, or the planes of a page's samples. Each has
 * a lane, so that reading them in turn decodes nothing twice. */
typedef struct tiff_file {
    tiff_stack stack;
    image_georeference map;
    int64_t layers_in_page, row_elements, layer_elements;
    int64_t layer_of_lane[MAX_LANES]; /* 1 more than it, or 0 */
    int next_lane;
    tiff_lane lanes[MAX_LANES];
} tiff_file;

static int64_t page_bytes(const tiff_format *format)
{
    return (int64_t)format->width * format->height * format->samples * (format->bits / 8);
}

static tiff_page page_of(const tiff_stack *stack, int64_t plane)
{
    if (stack->planes == stack->page_count)
        return stack->set.pages[stack->pages[plane]];
    tiff_page page = stack->set.pages[stack->pages[0]];
    page.pixels += plane * page_bytes(&stack->format);
    return page;
}

static tiff_lane *lane_for(image_reader *reader, int64_t layer)
{
    tiff_file *tiff = reader->state;
    const int lanes = (int)smaller(reader->streams, MAX_LANES);
    for (int lane = 0; lane < lanes; lane++)
        if (tiff->layer_of_lane[lane] == layer + 1)
            return &tiff->lanes[lane];
    tiff->next_lane = (tiff->next_lane + 1) % lanes;
    tiff->layer_of_lane[tiff->next_lane] = layer + 1;
    return &tiff->lanes[tiff->next_lane];
}

static bool read_layer(image_reader *reader, const tiff_page *page, int64_t layer, int64_t first,
                       int64_t count, char *to)
{
    const tiff_file *tiff = reader->state;
    const tiff_format *format = &tiff->stack.format;
    const int64_t sample = layer % tiff->layers_in_page;
    const int64_t size = (int64_t)image_type_size(reader->info.stored_type);
    tiff_lane *lane = lane_for(reader, layer);
    if (!tiff_set_visit(&tiff->stack.set, lane, page->file))
        return false;
    if (page->pixels && !format->palette) {
        const int64_t skipped = sample * tiff->layer_elements + first;
        if (!system_read(lane->file, page->pixels + skipped * size, to, (size_t)(count * size)))
            return false;
        samples_to_host(to, (size_t)count, (size_t)size, page->big_endian);
        return true;
    }
    const int64_t width = tiff->row_elements;
    for (int64_t done = 0, step; done < count; done += step) {
        const int64_t x = (first + done) % width;
        const char *row =
            tiff_lane_row(lane, format, page, (uint16_t)sample, (first + done) / width);
        if (!row)
            return false;
        step = smaller(count - done, width - x);
        memcpy(to + done * size, row + x * size, (size_t)(step * size));
    }
    return true;
}

static bool decode(image_reader *reader, int64_t first, int64_t count, void *to)
{
    const tiff_file *tiff = reader->state;
    const tiff_set *set = &tiff->stack.set;
    for (int64_t done = 0, step; done < count; done += step) {
        const int64_t layer = (first + done) / tiff->layer_elements;
        const int64_t start = (first + done) % tiff->layer_elements;
        const tiff_page page = page_of(&tiff->stack, layer / tiff->layers_in_page);
        step = smaller(count - done, tiff->layer_elements - start);
        if (!read_layer(reader, &page, layer, start, step,
                        (char *)to + (size_t)done * image_type_size(reader->info.stored_type)))
            return set->paths.count > 1 && failure_in(set->paths.names[page.file]);
    }
    return true;
}

static void release(void *state)
{
    tiff_file *tiff = state;
    for (int lane = 0; lane < MAX_LANES; lane++)
        tiff_lane_close(&tiff->lanes[lane]);
    tiff_set_free(&tiff->stack.set);
    geotiff_free(&tiff->map);
    free(tiff->stack.pages);
    free(tiff);
}

/* The large stacks of ImageJ and tifffile have one directory, and the other planes follow it. */
static bool check_planes(const tiff_stack *stack, const system_file *file)
{
    if (stack->planes == stack->page_count)
        return true;
    const int64_t start = stack->set.pages[stack->pages[0]].pixels;
    if (stack->page_count > 1 || !start || stack->format.palette)
        return FAILURE("the description claims %" PRId64 " planes, but there are %" PRId64 " pages",
                       stack->planes, stack->page_count);
    const int64_t present = (file->size - start) / page_bytes(&stack->format);
    return present >= stack->planes ||
           FAILURE("the file is cut short: the description claims %" PRId64
                   " planes, and there is room for %" PRId64,
                   stack->planes, present);
}

/* A resolution is for print, unless it is finer than any printer's. */
static bool take_fine_resolution(tiff_stack *stack)
{
    /* By the unit's code. The last two are no part of the standard, and tifffile writes them. */
    static const double micrometres[] = {[RESUNIT_CENTIMETER] = 1e4, 1e3, 1};
    enum { COARSEST_MICROMETRES = 10 };
    image_info *info = &stack->reader->info;
    double sizes[2];
    uint32_t unit;
    if (!tiff_stack_resolution(stack, sizes, &unit))
        return false;
    const double scale = unit < COUNT_OF(micrometres) ? micrometres[unit] : 0;
    for (int axis = 0; axis < 2; axis++)
        if (!(sizes[axis] * scale > 0 && sizes[axis] * scale < COARSEST_MICROMETRES))
            return true;
    if (description_spatial_axes(info) > 2 && !*info->unit && info->spacing[info->ndim - 3] == 1)
        reader_note(stack->reader, "it does not say how far apart its slices are: 1 um is used, "
                                   "unless --spacing gives z, y and x");
    return tiff_stack_set_spacing(stack, 0, sizes[0] * scale, "um") &&
           tiff_stack_set_spacing(stack, 1, sizes[1] * scale, "um");
}

static bool describe(tiff_file *tiff, image_reader *reader)
{
    tiff_stack *stack = &tiff->stack;
    const tiff_format *format = &stack->format;
    image_info *info = &reader->info;
    info->stored_type = format->palette ? IMAGE_UINT8 : format->type;
    info->rgb = stack->samples_are_channels && (format->rgb || format->palette);
    info->alpha = stack->samples_are_channels && format->alpha;
    if (!stack->has_spacing && !take_fine_resolution(stack))
        return false;
    tiff_tags tags;
    const bool read = tiff_set_load_tags(&stack->set, stack->pages[0], &tags) &&
                      geotiff_read(&tags, &tiff->map, info);
    free(tags.entries);
    if (!info->georeference)
        reader->orientation = format->orientation;
    else if (format->orientation != ORIENTATION_TOPLEFT)
        reader_note(reader,
                    "its orientation %d is not applied: GeoTIFF's tags place the stored rows",
                    format->orientation);
    return read && description_check(info) && check_planes(stack, &reader->file);
}

static void plan_reading(tiff_file *tiff, image_reader *reader)
{
    const tiff_stack *stack = &tiff->stack;
    const tiff_set *set = &stack->set;
    const tiff_format *format = &stack->format;
    tiff->layers_in_page = format->planar ? format->samples : 1;
    tiff->row_elements =
        (int64_t)format->width * (format->palette ? 3 : format->samples / tiff->layers_in_page);
    tiff->layer_elements = tiff->row_elements * format->height;
    bool plain = !format->palette && set->paths.count == 1;
    bool predicted = false;
    for (int64_t i = 0; i < stack->page_count; i++) {
        plain = plain && set->pages[stack->pages[i]].pixels;
        predicted = predicted || set->pages[stack->pages[i]].differenced;
    }
    if (predicted)
        reader_note(reader, "its predictor is undone, as by tifffile; libtiff ignores one without "
                            "a compression that uses it");
    reader->access = (read_access){tiff->layer_elements, MAX_LANES,
                                   set->lane_memory[set->pages[stack->pages[0]].format]};
    if (plain)
        reader->access = (read_access){smaller(PLAIN_ACCESS.jump, tiff->layer_elements),
                                       PLAIN_ACCESS.most_streams, 0};
    /* libtiff remembers each directory that a lane has been to. */
    reader->memory = sizeof *tiff + (uint64_t)set->page_count * 200;
}

static bool open_pages(tiff_stack *stack, image_reader *reader)
{
    stack->set.first_file = &reader->file;
    tiff_tags tags = {0};
    tiff_value text = {0};
    bool opened = tiff_set_add_file(&stack->set, reader->path) &&
                  tiff_set_load_tags(&stack->set, 0, &tags) &&
                  tiff_tags_get(&tags, TIFFTAG_IMAGEDESCRIPTION, 0, &text);
    const char *description = text.data ? text.data : "";
    if (header_starts_with(description, "ImageJ=") || header_starts_with(description, "SCIFIO="))
        opened = tiff_imagej_open(stack, text.data);
    else if (*description != '{' && (strstr(description, "<OME") || strstr(description, ":OME ")))
        opened = tiff_ome_open(stack, text.data);
    else if (opened)
        opened = tiff_series_open(stack);
    free(tags.entries);
    free(text.data);
    return opened;
}

bool tiff_open(image_reader *reader)
{
    tiff_file *tiff = allocate_or_fail(sizeof *tiff);
    char first_byte;
    if (!tiff)
        return false;
    reader->state = tiff;
    reader->decode = decode;
    reader->release = release;
    tiff->stack.reader = reader;
    if (!system_read(&reader->file, 0, &first_byte, 1))
        return false;
    const bool companion =
        header_ends_with(reader->path, ".ome") && first_byte != 'I' && first_byte != 'M';
    if (!(companion ? tiff_ome_open_companion(&tiff->stack) : open_pages(&tiff->stack, reader)) ||
        !describe(tiff, reader))
        return false;
    tiff_lane_close(&tiff->stack.set.lane);
    plan_reading(tiff, reader);
    return true;
}
