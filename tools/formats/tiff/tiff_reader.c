/* Reading TIFF: from the pages of a stack to one array. */
#include "reader.h"
#include "tiff_stack.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_LANES = 256, METAMORPH_PLANES_TAG = 33629, ZEISS_LSM_TAG = 34412 };

/* A pixel's channels come from one or more layers: pages, or the planes of a page's samples. Each
 * has a lane, so that reading them in turn decodes nothing twice. */
typedef struct tiff_file {
    tiff_stack stack;
    bool big_endian;
    tiff_page *pages;
    int64_t layers, layer_channels;
    uint64_t lane_memory;
    char *chunk;
    tiff_lane lanes[MAX_LANES];
} tiff_file;

static int64_t page_bytes(const tiff_format *format)
{
    return (int64_t)format->width * format->height * format->samples * (format->bits / 8);
}

static tiff_page page_of(const tiff_file *tiff, int64_t plane)
{
    const tiff_stack *stack = &tiff->stack;
    if (stack->planes > stack->pages)
        return (tiff_page){0, tiff->pages[0].pixels + plane * page_bytes(&stack->format)};
    return tiff->pages[stack->page_of_plane ? stack->page_of_plane[plane] : plane];
}

/* Reads elements of one layer of the picture whose first channel is `plane`. */
static bool read_layer(image_reader *reader, int64_t plane, int64_t layer, int64_t first,
                       int64_t count, char *to)
{
    tiff_file *tiff = reader->state;
    const tiff_format *format = &tiff->stack.format;
    const int64_t page_layers = format->planar ? format->samples : 1;
    const tiff_page page = page_of(tiff, plane + layer / page_layers * tiff->stack.channel_stride);
    const int64_t size = (int64_t)image_type_size(reader->info.stored_type);
    const int64_t width = format->width * tiff->layer_channels;
    if (page.pixels && !format->palette) {
        const int64_t skipped = layer % page_layers * width * format->height + first;
        if (!system_read(&reader->file, page.pixels + skipped * size, to, (size_t)(count * size)))
            return false;
        samples_to_host(to, (size_t)count, (size_t)size, tiff->big_endian);
        return true;
    }
    for (int64_t done = 0, step; done < count; done += step) {
        const int64_t x = (first + done) % width;
        const char *row = tiff_lane_row(&tiff->lanes[layer % MAX_LANES], format, &page,
                                        (uint16_t)(layer % page_layers), (first + done) / width);
        if (!row)
            return false;
        step = smaller(count - done, width - x);
        memcpy(to + done * size, row + x * size, (size_t)(step * size));
    }
    return true;
}

/* Puts one layer's share into the elements from `first` to `end` of a picture. */
static bool weave_layer(image_reader *reader, int64_t plane, int64_t layer, int64_t first,
                        int64_t end, char *to)
{
    const tiff_file *tiff = reader->state;
    const int64_t own = tiff->layer_channels;
    const int64_t all = tiff->layers * own;
    const int64_t size = (int64_t)image_type_size(reader->info.stored_type);
    for (int64_t pixel = first / all, step; pixel * all < end; pixel += step) {
        step = smaller((end + all - 1) / all - pixel, (int64_t)CHUNK_BYTES / size / own);
        if (!read_layer(reader, plane, layer, pixel * own, step * own, tiff->chunk))
            return false;
        for (int64_t i = 0; i < own; i++) {
            const int64_t channel = layer * own + i;
            const int64_t from = larger(pixel, (first - channel + all - 1) / all);
            const int64_t until = smaller(pixel + step, (end - channel + all - 1) / all);
            if (from < until)
                samples_copy(to + (from * all + channel - first) * size, (size_t)all,
                             tiff->chunk + ((from - pixel) * own + i) * size, (size_t)own,
                             (size_t)(until - from), (size_t)size);
        }
    }
    return true;
}

static bool decode(image_reader *reader, int64_t first, int64_t count, void *to)
{
    tiff_file *tiff = reader->state;
    const image_info *info = &reader->info;
    const tiff_format *format = &tiff->stack.format;
    const int64_t picture =
        (int64_t)format->width * format->height * tiff->layers * tiff->layer_channels;
    if (!tiff->chunk)
        tiff->chunk = allocate_or_fail(CHUNK_BYTES);
    for (int64_t done = 0, step; tiff->chunk && done < count; done += step) {
        int64_t plane = 0;
        int64_t index = (first + done) / picture;
        for (int axis = info->ndim - 3; axis >= 0; index /= info->shape[axis--])
            plane += index % info->shape[axis] * tiff->stack.strides[axis];
        const int64_t start = (first + done) % picture;
        char *place = (char *)to + (size_t)done * image_type_size(info->stored_type);
        step = smaller(count - done, picture - start);
        for (int64_t layer = 0; layer < tiff->layers; layer++)
            if (!(tiff->layers == 1
                      ? read_layer(reader, plane, 0, start, step, place)
                      : weave_layer(reader, plane, layer, start, start + step, place)))
                return false;
    }
    return tiff->chunk != NULL;
}

static void release(void *state)
{
    tiff_file *tiff = state;
    for (int lane = 0; lane < MAX_LANES; lane++)
        tiff_lane_close(&tiff->lanes[lane]);
    free(tiff->stack.page_of_plane);
    free(tiff->pages);
    free(tiff->chunk);
    free(tiff);
}

/* Reads from the current directory what libtiff would round to a float, or does not know. */
static bool read_own_tags(tiff_file *tiff, const system_file *file)
{
    TIFF *handle = tiff->lanes[0].tiff;
    const bool big = tiff->big_endian;
    const size_t word = TIFFIsBigTIFF(handle) ? 8 : 4;
    const size_t count_bytes = word == 8 ? 8 : 2;
    unsigned char entry[20];
    int64_t at = (int64_t)TIFFCurrentDirOffset(handle);
    if (!system_read(file, at, entry, count_bytes))
        return false;
    at += (int64_t)count_bytes;
    for (uint64_t left = samples_integer(entry, count_bytes, big); left > 0; left--) {
        if (!system_read(file, at, entry, 4 + 2 * word))
            return false;
        at += 4 + 2 * (int64_t)word;
        const uint64_t tag = samples_integer(entry, 2, big);
        if (tag == ZEISS_LSM_TAG ||
            (tag == METAMORPH_PLANES_TAG && samples_integer(entry + 4, word, big) > 1))
            return FAILURE("%s files are not supported",
                           tag == ZEISS_LSM_TAG ? "Zeiss LSM" : "MetaMorph STK");
        if ((tag != TIFFTAG_XRESOLUTION && tag != TIFFTAG_YRESOLUTION) ||
            samples_integer(entry + 2, 2, big) != TIFF_RATIONAL)
            continue;
        unsigned char *ratio = entry + 4 + word;
        if (word == 4 && !system_read(file, (int64_t)samples_integer(ratio, 4, big), ratio, 8))
            return false;
        const double pixels = (double)samples_integer(ratio, 4, big);
        tiff->stack.pixel_size[tag - TIFFTAG_XRESOLUTION] =
            pixels > 0 ? (double)samples_integer(ratio + 4, 4, big) / pixels : 0;
    }
    uint16_t unit = RESUNIT_NONE;
    TIFFGetField(handle, TIFFTAG_RESOLUTIONUNIT, &unit);
    tiff->stack.in_inches = unit == RESUNIT_INCH;
    return true;
}

static bool same_format(const tiff_format *a, const tiff_format *b)
{
    return a->width == b->width && a->height == b->height && a->bits == b->bits &&
           a->samples == b->samples && a->type == b->type && a->planar == b->planar &&
           a->palette == b->palette;
}

static bool add_page(tiff_file *tiff)
{
    tiff_stack *stack = &tiff->stack;
    const int64_t count = stack->pages;
    if (count == TIFF_MAX_PLANES)
        return FAILURE("there are more pages than the limit of %" PRId64, TIFF_MAX_PLANES);
    tiff_page page;
    tiff_format format;
    uint64_t memory;
    if (!tiff_lane_inspect(&tiff->lanes[0], &format, &page, &memory))
        return false;
    if (count == 0)
        stack->format = format;
    if (!same_format(&format, &stack->format))
        return FAILURE("page %" PRId64 " differs from the first in size or type, and pages that "
                       "make no stack are not supported",
                       count + 1);
    if ((!page.pixels || format.palette) && memory > tiff->lane_memory)
        tiff->lane_memory = memory;
    if ((count & (count - 1)) == 0) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a failed realloc() frees nothing */
        tiff_page *pages = realloc(tiff->pages, (size_t)(2 * count + 1) * sizeof *pages);
        if (!pages)
            return FAILURE("out of memory for the list of pages");
        tiff->pages = pages;
    }
    tiff->pages[stack->pages++] = page;
    return true;
}

/* Thumbnails, the smaller levels of a pyramid and masks are left out. */
static bool list_pages(tiff_file *tiff)
{
    tiff_lane *lane = &tiff->lanes[0];
    for (;;) {
        uint32_t kind = 0;
        TIFFGetField(lane->tiff, TIFFTAG_SUBFILETYPE, &kind);
        if (!(kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) && !add_page(tiff))
            return false;
        if (TIFFLastDirectory(lane->tiff))
            return tiff->stack.pages ||
                   FAILURE("every page is marked as a thumbnail or a mask (an image in a SubIFD, "
                           "as in DNG, is not supported)");
        if (!tiff_lane_next(lane))
            return false;
    }
}

/* ImageJ's large stacks have one directory, and the other planes follow the first. */
static bool check_planes(const tiff_file *tiff, const system_file *file)
{
    const tiff_stack *stack = &tiff->stack;
    if (stack->planes == stack->pages || stack->page_of_plane)
        return true;
    const int64_t start = tiff->pages[0].pixels;
    if (stack->pages > 1 || !start || stack->format.palette)
        return FAILURE("the description claims %" PRId64 " planes, but there are %" PRId64 " pages",
                       stack->planes, stack->pages);
    const int64_t present = (file->size - start) / page_bytes(&stack->format);
    return present >= stack->planes ||
           FAILURE("the file is cut short: the description claims %" PRId64
                   " planes, and there is room for %" PRId64,
                   stack->planes, present);
}

static bool describe(tiff_file *tiff, image_reader *reader)
{
    image_info *info = &reader->info;
    tiff_format *format = &tiff->stack.format;
    format->palette = format->palette && !tiff->stack.palette_is_for_display;
    const int64_t page_channels = format->palette ? 3 : format->samples;
    info->stored_type = format->palette ? IMAGE_UINT8 : format->type;
    info->channels = tiff->stack.channels * page_channels;
    info->rgb = tiff->stack.channels == 1 && (format->rgb || format->palette);
    info->alpha = tiff->stack.channels == 1 && format->alpha;
    tiff->layer_channels = format->planar ? 1 : page_channels;
    tiff->layers = info->channels / tiff->layer_channels;
    if (tiff->layers > 1 && (size_t)tiff->layer_channels * sizeof(double) > CHUNK_BYTES)
        return FAILURE("channels in pages of %d samples each are not supported", format->samples);
    /* libtiff remembers each directory that a lane has been to. */
    const uint64_t lists = (uint64_t)tiff->stack.pages * 160;
    reader->memory = CHUNK_BYTES + sizeof *tiff + lists +
                     tiff->lane_memory * (uint64_t)smaller(tiff->layers, MAX_LANES);
    return description_check(info) && check_planes(tiff, &reader->file);
}

bool tiff_open(image_reader *reader)
{
    tiff_file *tiff = allocate_or_fail(sizeof *tiff);
    if (!tiff)
        return false;
    reader->state = tiff;
    reader->decode = decode;
    reader->release = release;
    for (int lane = 0; lane < MAX_LANES; lane++)
        tiff->lanes[lane].file = &reader->file;
    if (!tiff_lane_open(&tiff->lanes[0]))
        return false;
    tiff->big_endian = TIFFIsBigEndian(tiff->lanes[0].tiff);

    const char *text = "";
    TIFFGetField(tiff->lanes[0].tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
    char *description = join_or_fail("", 0, text);
    const bool parsed = description && read_own_tags(tiff, &reader->file) && list_pages(tiff) &&
                        tiff_stack_parse(&tiff->stack, description, &reader->info);
    free(description);
    tiff_lane_close(&tiff->lanes[0]);
    return parsed && describe(tiff, reader);
}
