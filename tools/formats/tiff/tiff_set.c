#include "tiff_set.h"

#include "failure.h"
#include "samples.h"
#include "tiff_shape.h"

#include <inttypes.h>
#include <stdlib.h>

enum { METAMORPH_PLANES_TAG = 33629, ZEISS_LSM_TAG = 34412 };

bool tiff_set_visit(const tiff_set *set, tiff_lane *lane, uint32_t file)
{
    if (lane->file && lane->file_index == file)
        return true;
    tiff_lane_close(lane);
    const bool shared = file == 0 && set->first_file;
    if (!shared && !system_open(&lane->own_file, set->paths.names[file]))
        return false;
    lane->file = shared ? set->first_file : &lane->own_file;
    lane->file_index = file;
    return true;
}

bool tiff_set_load_tags(tiff_set *set, int64_t page, tiff_tags *tags)
{
    *tags = (tiff_tags){0};
    return tiff_set_visit(set, &set->lane, set->pages[page].file) &&
           tiff_tags_load(tags, set->lane.file, set->pages[page].directory);
}

static bool same_format(const tiff_format *a, const tiff_format *b)
{
    return a->width == b->width && a->height == b->height && a->bits == b->bits &&
           a->samples == b->samples && a->type == b->type && a->planar == b->planar &&
           a->palette == b->palette && a->orientation == b->orientation;
}

static bool file_format(tiff_set *set, const tiff_format *format, uint64_t memory, tiff_page *page)
{
    int index = set->format_count - 1;
    while (index >= 0 && !same_format(&set->formats[index], format))
        index--;
    if (index < 0) {
        if (set->format_count == TIFF_MAX_FORMATS)
            return FAILURE("the pages have more sizes and types than the limit of %d",
                           TIFF_MAX_FORMATS);
        if (!grow_or_fail(&set->formats, (size_t)set->format_count, sizeof *set->formats) ||
            !grow_or_fail(&set->lane_memory, (size_t)set->format_count, sizeof *set->lane_memory))
            return false;
        index = set->format_count++;
        set->formats[index] = *format;
        set->lane_memory[index] = 0;
    }
    if ((!page->pixels || format->palette) && memory > set->lane_memory[index])
        set->lane_memory[index] = memory;
    page->format = (uint16_t)index;
    return true;
}

static bool check_maker(const tiff_tags *tags)
{
    const bool zeiss = tiff_tags_count(tags, ZEISS_LSM_TAG) > 0;
    return (!zeiss && tiff_tags_count(tags, METAMORPH_PLANES_TAG) < 2) ||
           FAILURE("%s files are not supported", zeiss ? "Zeiss LSM" : "MetaMorph STK");
}

static bool inspect_page(tiff_set *set, tiff_page *page)
{
    tiff_tags tags;
    tiff_format format;
    tiff_shape shape;
    uint64_t memory = 0;
    uint32_t predictor = PREDICTOR_NONE;
    const bool sound = tiff_tags_load(&tags, set->lane.file, page->directory) &&
                       check_maker(&tags) &&
                       tiff_tags_integer(&tags, TIFFTAG_PREDICTOR, &predictor) &&
                       tiff_lane_inspect(&set->lane, predictor, &format, page, &memory) &&
                       tiff_shape_read(&tags, &format, &shape);
    free(tags.entries);
    if (!sound)
        return false;
    if (tiff_shape_is_stack(&shape)) {
        page->starts_array = true;
        page->array_pages = (int32_t)smaller(shape.truncated ? 1 : shape.planes, INT32_MAX);
    }
    return file_format(set, &format, memory, page);
}

static bool add_page(tiff_set *set)
{
    TIFF *tiff = set->lane.tiff;
    if (set->page_count == TIFF_MAX_PLANES)
        return FAILURE("there are more pages than the limit of %" PRId64, TIFF_MAX_PLANES);
    uint32_t kind = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
    tiff_page page = {.directory = TIFFCurrentDirOffset(tiff),
                      .file = set->lane.file_index,
                      .big_endian = TIFFIsBigEndian(tiff),
                      .minor = kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)};
    if ((!page.minor && !inspect_page(set, &page)) ||
        !grow_or_fail(&set->pages, (size_t)set->page_count, sizeof page))
        return false;
    set->pages[set->page_count++] = page;
    return true;
}

bool tiff_set_add_file(tiff_set *set, const char *path)
{
    tiff_lane *lane = &set->lane;
    if (!system_add_name(&set->paths, join_or_fail("", 0, path)) ||
        !tiff_set_visit(set, lane, (uint32_t)set->paths.count - 1) || !tiff_lane_open(lane))
        return false;
    bool has_image = false;
    while (add_page(set)) {
        has_image = has_image || !set->pages[set->page_count - 1].minor;
        if (TIFFLastDirectory(lane->tiff))
            return has_image ||
                   FAILURE("every page is marked as a thumbnail or a mask (an image in a SubIFD, "
                           "as in DNG, is not supported)");
        if (!tiff_lane_next(lane))
            return false;
    }
    return false;
}

void tiff_set_free(tiff_set *set)
{
    tiff_lane_close(&set->lane);
    system_free_names(&set->paths);
    free(set->pages);
    free(set->formats);
    free(set->lane_memory);
}
