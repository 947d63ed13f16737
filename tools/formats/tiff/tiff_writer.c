/* Writing TIFF, uncompressed. ImageJ reads a stack as one block after the first directory, which
 * libtiff cannot lay out, so the directories are made here. */
#include "geotiff.h"
#include "writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <tiff.h>

typedef struct tiff_plan {
    int64_t width, height, depth, frames;
    int64_t samples, channels; /* in a page, and as pages */
    int64_t pages, page_bytes;
    size_t word; /* the bytes of an offset: 4, or 8 in BigTIFF */
    uint32_t resolution[2][2];
    bool has_resolution;
    header_draft description, nodata;
    int64_t pixels; /* their offset */
} tiff_plan;

static double spacing_of(const image_info *info, int axis)
{
    return axis < info->ndim ? info->spacing[info->ndim - 1 - axis] : 1;
}

/* The nearest ratio of 32-bit integers to 1 / `size`, by continued fractions. */
static bool reciprocal_ratio(double size, uint32_t ratio[2])
{
    double previous[2] = {1, 0};
    double current[2] = {0, 1};
    for (double rest = size; current[0] == 0 || current[1] / current[0] != size;) {
        const double whole = floor(rest);
        const double next[2] = {whole * current[0] + previous[0], whole * current[1] + previous[1]};
        if (!(next[0] <= UINT32_MAX && next[1] <= UINT32_MAX))
            break;
        memcpy(previous, current, sizeof current);
        memcpy(current, next, sizeof next);
        rest = 1 / (rest - whole);
    }
    ratio[0] = (uint32_t)current[0];
    ratio[1] = (uint32_t)current[1];
    return ratio[0] && fabs(current[1] / current[0] - size) <= 1e-7 * size;
}

static void describe_for_imagej(image_writer *writer, tiff_plan *plan)
{
    const image_info *info = &writer->info;
    header_draft *text = &plan->description;
    const int spatial = plan->depth > 1 ? 3 : 2;
    plan->has_resolution = reciprocal_ratio(spacing_of(info, 0), plan->resolution[0]) &&
                           reciprocal_ratio(spacing_of(info, 1), plan->resolution[1]);
    writer->unheld |= plan->has_resolution ? 0U : DETAIL_SPACING;
    draft_text(text, "ImageJ=1.11a\nimages=%" PRId64 "\n", plan->pages);
    const int64_t counts[] = {plan->channels, plan->depth, plan->frames};
    static const char *const names[] = {"channels", "slices", "frames"};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i] > 1)
            draft_text(text, "%s=%" PRId64 "\n", names[i], counts[i]);
    if (plan->pages > plan->depth)
        draft_text(text, "hyperstack=true\n%s", plan->channels > 1 ? "mode=grayscale\n" : "");
    if (*info->unit)
        draft_text(text, "unit=%s\n", strcmp(info->unit, "um") == 0 ? "micron" : info->unit);
    if (spatial == 3)
        draft_number(text, "spacing=", spacing_of(info, 2), "\n");
    if (plan->frames > 1 && (info->spacing[0] != 1 || *info->time_unit)) {
        draft_number(text, "finterval=", info->spacing[0], "\n");
        if (*info->time_unit)
            draft_text(text, "tunit=%s\n", info->time_unit);
    }

    /* The origin is kept as an index, which is right only with the direction and the spacing. */
    image_placement stored = placement_identity(spatial);
    const bool aligned = plan->has_resolution && !placement_direction_differs(info, &stored);
    for (int axis = 0; aligned && axis < spatial; axis++) {
        const char key[] = {"xyz"[axis], 'o', 'r', 'i', 'g', 'i', 'n', '=', 0};
        const double index = -info->placement.origin[axis] / spacing_of(info, axis);
        if (index == 0 || !isfinite(index))
            continue;
        draft_number(text, key, index, "\n");
        stored.origin[axis] = info->placement.origin[axis];
    }
    writer_store_placement(writer, &stored);
}

/* OME's name for a unit of ours, among those that it lists; or NULL. */
static const char *ome_unit(const char *unit, bool time)
{
    static const char *const names[][2] = {
        {"", "pixel"}, {"m", "m"},   {"cm", "cm"},   {"mm", "mm"},           {"um", "&#181;m"},
        {"nm", "nm"},  {"pm", "pm"}, {"inch", "in"}, {"angstrom", "&#197;"}, {"", "s"},
        {"s", "s"},    {"ms", "ms"}, {"min", "min"}, {"us", "&#181;s"},      {"h", "h"}};
    enum { FIRST_OF_TIME = 9 };
    for (size_t i = time ? FIRST_OF_TIME : 0; i < (time ? COUNT_OF(names) : FIRST_OF_TIME); i++)
        if (strcmp(unit, names[i][0]) == 0)
            return names[i][1];
    return NULL;
}

static void describe_for_ome(image_writer *writer, tiff_plan *plan)
{
    const image_info *info = &writer->info;
    header_draft *text = &plan->description;
    const char *type = image_type_name(info->stored_type);
    if (samples_kind(info->stored_type) == 'f')
        type = info->stored_type == IMAGE_FLOAT32 ? "float" : "double";
    draft_text(text,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
               "<OME xmlns=\"http://www.openmicroscopy.org/Schemas/OME/2016-06\">"
               "<Image ID=\"Image:0\"><Pixels ID=\"Pixels:0\" DimensionOrder=\"XYCZT\" Type=\"%s\" "
               "SizeX=\"%" PRId64 "\" SizeY=\"%" PRId64 "\" SizeC=\"%" PRId64 "\" SizeZ=\"%" PRId64
               "\" SizeT=\"%" PRId64 "\" Interleaved=\"%s\"",
               type, plan->width, plan->height, plan->channels * plan->samples, plan->depth,
               plan->frames, plan->samples > 1 ? "true" : "false");
    const char *unit = ome_unit(info->unit, false);
    const char *time_unit = ome_unit(info->time_unit, true);
    for (int axis = 0; axis < smaller(description_spatial_axes(info), 3); axis++) {
        draft_text(text, " PhysicalSize%cUnit=\"%s\" PhysicalSize%c=", "XYZ"[axis],
                   unit ? unit : "pixel", "XYZ"[axis]);
        draft_number(text, "\"", spacing_of(info, axis), "\"");
    }
    if (plan->frames > 1 && time_unit && (info->spacing[0] != 1 || *info->time_unit)) {
        draft_number(text, " TimeIncrement=\"", info->spacing[0], "\"");
        draft_text(text, " TimeIncrementUnit=\"%s\"", time_unit);
    }
    draft_text(text, ">");
    for (int64_t channel = 0; channel < plan->channels; channel++)
        draft_text(text, "<Channel ID=\"Channel:0:%" PRId64 "\" SamplesPerPixel=\"%" PRId64 "\"/>",
                   channel, plan->samples);
    draft_text(text, "<TiffData IFD=\"0\" PlaneCount=\"%" PRId64 "\"/></Pixels></Image></OME>",
               plan->pages);
    writer->unheld |= DETAIL_ORIGIN | DETAIL_DIRECTION | (unit ? 0U : DETAIL_UNIT) |
                      (time_unit ? 0U : DETAIL_TIME_STEP | DETAIL_TIME_UNIT);
}

/* Files are in the host's byte order, like their pixels. */
static void draft_integer(header_draft *draft, int64_t value, size_t size)
{
    const char *bytes = (const char *)&value;
    draft_bytes(draft, bytes + (host_is_big_endian() ? sizeof value - size : 0), size);
}

static void pad_to(header_draft *draft, size_t multiple)
{
    while (!draft->failed && draft->length % multiple)
        draft_bytes(draft, "", 1);
}

/* A directory being made. Values that are too long for their entry follow it. */
typedef struct directory {
    size_t word;
    header_draft entries, values;
    int64_t count, values_offset;
} directory;

static void add_entry(directory *page, int tag, int type, int64_t count, const void *value,
                      size_t bytes)
{
    static const char zeros[8];
    page->count++;
    draft_integer(&page->entries, tag, 2);
    draft_integer(&page->entries, type, 2);
    draft_integer(&page->entries, count, page->word);
    if (bytes <= page->word) {
        draft_bytes(&page->entries, value, bytes);
        draft_bytes(&page->entries, zeros, page->word - bytes);
        return;
    }
    draft_integer(&page->entries, page->values_offset + (int64_t)page->values.length, page->word);
    draft_bytes(&page->values, value, bytes);
    pad_to(&page->values, 2);
}

/* The same value, `count` times. */
static void add_shorts(directory *page, int tag, int64_t count, int64_t value)
{
    header_draft values = {0};
    for (int64_t i = 0; i < count; i++)
        draft_integer(&values, value, 2);
    page->entries.failed = page->entries.failed || values.failed;
    if (values.length)
        add_entry(page, tag, TIFF_SHORT, count, values.bytes, values.length);
    free(values.bytes);
}

static void add_text(directory *page, int tag, const header_draft *text)
{
    if (text->length)
        add_entry(page, tag, TIFF_ASCII, (int64_t)text->length + 1, text->bytes, text->length + 1);
}

static void add_long(directory *page, int tag, int64_t value, size_t size)
{
    const uint32_t narrow = (uint32_t)value;
    add_entry(page, tag, size == 8 ? TIFF_LONG8 : TIFF_LONG, 1,
              size == 8 ? (const void *)&value : (const void *)&narrow, size);
}

static bool has_alpha_in_page(const image_info *info)
{
    return info->alpha && (info->rgb || info->channels == 2);
}

static void add_entries(directory *page, const tiff_plan *plan, const image_info *info,
                        int64_t index)
{
    const char kind = samples_kind(info->stored_type);
    const int integer_format = kind == 'u' ? SAMPLEFORMAT_UINT : SAMPLEFORMAT_INT;
    add_long(page, TIFFTAG_IMAGEWIDTH, plan->width, 4);
    add_long(page, TIFFTAG_IMAGELENGTH, plan->height, 4);
    add_shorts(page, TIFFTAG_BITSPERSAMPLE, plan->samples,
               8 * (int64_t)image_type_size(info->stored_type));
    add_shorts(page, TIFFTAG_COMPRESSION, 1, COMPRESSION_NONE);
    add_shorts(page, TIFFTAG_PHOTOMETRIC, 1, info->rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    if (index == 0)
        add_text(page, TIFFTAG_IMAGEDESCRIPTION, &plan->description);
    add_long(page, TIFFTAG_STRIPOFFSETS, plan->pixels + index * plan->page_bytes, plan->word);
    add_shorts(page, TIFFTAG_SAMPLESPERPIXEL, 1, plan->samples);
    add_long(page, TIFFTAG_ROWSPERSTRIP, plan->height, 4);
    add_long(page, TIFFTAG_STRIPBYTECOUNTS, plan->page_bytes, plan->word);
    for (int axis = 0; axis < 2; axis++) {
        static const uint32_t one[] = {1, 1};
        add_entry(page, TIFFTAG_XRESOLUTION + axis, TIFF_RATIONAL, 1,
                  plan->has_resolution ? plan->resolution[axis] : one, sizeof one);
    }
    add_shorts(page, TIFFTAG_PLANARCONFIG, 1, PLANARCONFIG_CONTIG);
    add_shorts(page, TIFFTAG_RESOLUTIONUNIT, 1, RESUNIT_NONE);
    add_shorts(page, TIFFTAG_EXTRASAMPLES, plan->samples - (info->rgb ? 3 : 1),
               has_alpha_in_page(info) ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
    add_shorts(page, TIFFTAG_SAMPLEFORMAT, plan->samples,
               kind == 'f' ? SAMPLEFORMAT_IEEEFP : integer_format);
    if (index > 0)
        return;
    for (int i = 0; info->georeference && i < GEO_TAGS; i++) {
        const tiff_value *value = &info->georeference->values[i];
        if (value->count)
            add_entry(page, value->tag, value->type, (int64_t)value->count, value->data,
                      value->bytes);
    }
    add_text(page, GEOTIFF_NODATA_TAG, &plan->nodata);
}

/* Where the directories after the first lie: after the pixels, in slots of one size. */
static int64_t directory_offset(const tiff_plan *plan, int64_t index)
{
    const int64_t end = plan->pixels + plan->pages * plan->page_bytes;
    return end + end % 2 + (index - 1) * 64 * (int64_t)plan->word;
}

/* Adds the directory of page `index` to a draft that starts at `offset` in the file. */
static void draft_directory(header_draft *draft, int64_t offset, const tiff_plan *plan,
                            const image_info *info, int64_t index)
{
    const size_t count_bytes = plan->word == 8 ? 8 : 2;
    directory page = {.word = plan->word};
    for (int pass = 0; pass < 2; pass++) { /* the first finds where the values will be */
        page.values_offset =
            offset + (int64_t)(draft->length + count_bytes + page.entries.length + plan->word);
        page.entries.length = page.values.length = 0;
        page.count = 0;
        add_entries(&page, plan, info, index);
    }
    draft->failed = draft->failed || page.entries.failed || page.values.failed;
    draft_integer(draft, page.count, count_bytes);
    draft_bytes(draft, page.entries.bytes, page.entries.length);
    draft_integer(draft, index + 1 < plan->pages ? directory_offset(plan, index + 1) : 0,
                  plan->word);
    if (page.values.length)
        draft_bytes(draft, page.values.bytes, page.values.length);
    free(page.entries.bytes);
    free(page.values.bytes);
}

static void draft_header(header_draft *header, const tiff_plan *plan, const image_info *info)
{
    header->length = 0;
    draft_bytes(header, host_is_big_endian() ? "MM" : "II", 2);
    draft_integer(header, plan->word == 8 ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC, 2);
    if (plan->word == 8) {
        draft_integer(header, 8, 2);
        draft_integer(header, 0, 2);
    }
    draft_integer(header, 2 * (int64_t)plan->word, plan->word);
    draft_directory(header, 0, plan, info, 0);
    pad_to(header, 16);
}

static bool write_file(image_writer *writer, tiff_plan *plan)
{
    const image_info *info = &writer->info;
    draft_header(&writer->header, plan, info);
    plan->pixels = (int64_t)writer->header.length;
    draft_header(&writer->header, plan, info);
    const int64_t plane = plan->channels > 1 ? plan->width * plan->height : 1;
    bool written = array_start(writer, &(array_plan){.plane = plane});
    for (int64_t index = 1; written && index < plan->pages; index++) {
        header_draft page = {0};
        const int64_t offset = directory_offset(plan, index);
        draft_directory(&page, offset, plan, info, index);
        written = !page.failed && system_write(&writer->file.file, offset, page.bytes, page.length);
        free(page.bytes);
    }
    return written;
}

static bool plan_pages(image_writer *writer, tiff_plan *plan)
{
    image_info *info = &writer->info;
    if (!description_pad(info, 2))
        return false;
    if (info->ndim > 4 || info->time_axes > 1)
        return FAILURE("TIFF holds x, y, z and time, not %d axes", info->ndim);
    /* To programs for maps, the samples of a page are its bands, and other pages are other maps. */
    const bool has_bands =
        info->georeference && info->ndim == 2 && writer_pixel_values(writer) <= UINT16_MAX;
    const bool in_page = info->rgb || has_alpha_in_page(info) || has_bands;
    *plan = (tiff_plan){
        .width = info->shape[info->ndim - 1],
        .height = info->shape[info->ndim - 2],
        .depth = description_spatial_axes(info) > 2 ? info->shape[info->ndim - 3] : 1,
        .frames = info->time_axes || info->ndim == 4 ? info->shape[0] : 1,
        .samples = in_page ? writer_pixel_values(writer) : 1,
        .channels = in_page ? 1 : writer_pixel_values(writer),
        .word = 4,
        /* At most: it is known only once the word is. */
        .pixels = 4096 + 64 * writer_pixel_values(writer),
    };
    for (int i = 0; info->georeference && i < GEO_TAGS; i++)
        plan->pixels += (int64_t)info->georeference->values[i].bytes;
    plan->pages = plan->frames * plan->depth * plan->channels;
    plan->page_bytes =
        plan->width * plan->height * plan->samples * (int64_t)image_type_size(info->stored_type);
    if (plan->width > UINT32_MAX || plan->height > UINT32_MAX || plan->pages > 1 << 20)
        return FAILURE("TIFF holds at most 2^32 - 1 rows and columns, and libtiff 2^20 pages");
    if (directory_offset(plan, plan->pages) > UINT32_MAX || header_ends_with(writer->path, ".btf"))
        plan->word = 8;
    writer->unheld = DETAIL_TIME_ORIGIN | (has_alpha_in_page(info) ? 0U : DETAIL_ALPHA);
    /* A single slice reads back as a picture. */
    if (plan->depth == 1 && description_spatial_axes(info) > 2 && spacing_of(info, 2) != 1)
        writer->unheld |= DETAIL_SPACING;
    return true;
}

/* GeoTIFF's tags go out as they came in, and hold the geometry whatever the description does. */
static void describe_for_maps(image_writer *writer, tiff_plan *plan)
{
    const image_info *info = &writer->info;
    if (info->georeference) {
        writer->rare_held |= DETAIL_GEOREFERENCE;
        writer->unheld &=
            ~(unsigned)(DETAIL_ORIGIN | DETAIL_DIRECTION | DETAIL_UNIT | DETAIL_SPACING);
        for (int axis = 0; axis < 2; axis++)
            writer->unheld |=
                spacing_of(info, axis) == info->georeference->cell[axis] ? 0U : DETAIL_SPACING;
    }
    double stored;
    double nodata;
    image_convert(&stored, info->stored_type, &info->nodata, IMAGE_FLOAT64, 1);
    image_convert(&nodata, IMAGE_FLOAT64, &stored, info->stored_type, 1);
    if (info->has_nodata && (samples_kind(info->stored_type) == 'f' || nodata == info->nodata)) {
        writer->rare_held |= DETAIL_NODATA;
        draft_number(&plan->nodata, "", nodata, "");
    }
}

bool tiff_start(image_writer *writer)
{
    tiff_plan plan;
    if (!plan_pages(writer, &plan))
        return false;
    const image_type type = writer->info.stored_type;
    const bool ome_has_type = type != IMAGE_INT64 && type != IMAGE_UINT64;
    const bool ome_named =
        header_ends_with(writer->path, ".ome.tif") || header_ends_with(writer->path, ".ome.tiff");
    if (ome_named && !ome_has_type)
        return FAILURE("OME-TIFF cannot hold %s", image_type_name(type));
    /* ImageJ reads no BigTIFF itself, and hands it to a reader of OME. */
    const bool is_map = writer->info.georeference && plan.pages == 1;
    if (ome_named || (plan.word == 8 && ome_has_type && !is_map))
        describe_for_ome(writer, &plan);
    else if (!is_map)
        describe_for_imagej(writer, &plan);
    describe_for_maps(writer, &plan);
    const bool written =
        !plan.description.failed && !plan.nodata.failed && write_file(writer, &plan);
    free(plan.nodata.bytes);
    free(plan.description.bytes);
    return written;
}
