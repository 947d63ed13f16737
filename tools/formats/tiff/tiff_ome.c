/* OME-TIFF: from the XML to the pages of one image, in this file or in the others of its set. */
#include "ome_planes.h"
#include "ome_xml.h"
#include "tiff_stack.h"

#include <inttypes.h>
#include <stdlib.h>

#define LARGEST_COMPANION ((int64_t)1 << 30)

/* The pages of one file in the set. */
typedef struct page_range {
    int64_t first, end;
} page_range;

typedef struct ome_set {
    tiff_stack *stack;
    ome_document document;
    int64_t own_pages; /* of the file that was opened, which come first; 0 for a companion */
    char own_uuid[OME_UUID_SIZE];
    bool names_only_itself;
    const char *missing_file;

    const ome_image *image;
    page_range *ranges; /* for each of its runs */
    int axes[3];        /* OME_Z and so on, the slowest first */
    ome_planes planes;
} ome_set;

static char *path_beside(const ome_set *ome, const char *name)
{
    const char *path = ome->stack->reader->path;
    return join_or_fail(path, system_is_absolute(name) ? 0 : system_folder_length(path), name);
}

/* A file may have been renamed since it was written. */
static bool is_own(const ome_set *ome, const ome_run *run)
{
    if (!ome->own_pages)
        return false;
    if (ome->names_only_itself || (!run->file && !*run->uuid))
        return true;
    if (*run->uuid && strcmp(run->uuid, ome->own_uuid) == 0)
        return true;
    char *path = run->file ? path_beside(ome, run->file) : NULL;
    const bool own = path && system_same_file(path, ome->stack->reader->path);
    free(path);
    return own;
}

static int compare_files(const void *one, const void *other)
{
    const ome_run *a = one;
    const ome_run *b = other;
    const int order = strcmp(a->file ? a->file : "", b->file ? b->file : "");
    return order ? order : strcmp(a->uuid, b->uuid);
}

static bool list_file(ome_set *ome, const ome_run *run, page_range *range)
{
    tiff_set *set = &ome->stack->set;
    *range = (page_range){0, is_own(ome, run) ? ome->own_pages : 0};
    if (range->end || ome->stack->reader->request.alone)
        return true;
    char *path = path_beside(ome, run->file ? run->file : run->uuid);
    bool listed = path != NULL;
    if (path && system_exists(path)) {
        range->first = set->page_count;
        listed = tiff_set_add_file(set, path) || failure_in(path);
        range->end = set->page_count;
    } else if (!ome->missing_file) {
        ome->missing_file = run->file ? run->file : run->uuid;
    }
    free(path);
    return listed;
}

/* Adds the image's files to the set, each once. Gives the first page that it has, or -1. */
static bool list_files(ome_set *ome, int64_t series, int64_t *first_page)
{
    const ome_image *image = ome->image = &ome->document.images[series];
    free(ome->ranges);
    ome->ranges = allocate_or_fail((size_t)image->run_count * sizeof *ome->ranges);
    if (!ome->ranges)
        return false;
    *first_page = -1;
    if (!image->run_count)
        return true;
    ome_run *runs = ome->document.runs + image->first_run;
    qsort(runs, (size_t)image->run_count, sizeof *runs, compare_files);
    for (int64_t i = 0; i < image->run_count; i++) {
        page_range *range = &ome->ranges[i];
        if (i && compare_files(&runs[i - 1], &runs[i]) == 0)
            *range = range[-1];
        else if (!list_file(ome, &runs[i], range))
            return false;
        for (int64_t page = range->first + smaller(runs[i].page, TIFF_MAX_PLANES);
             *first_page < 0 && runs[i].count && page < range->end; page++)
            *first_page = ome->stack->set.pages[page].minor ? -1 : page;
    }
    return true;
}

static bool size_planes(ome_set *ome, const tiff_format *format)
{
    const ome_image *image = ome->image;
    const char *order = image->order;
    if (strlen(order) != 5 || strncmp(order, "XY", 2) != 0 || !strchr(order, 'Z') ||
        !strchr(order, 'C') || !strchr(order, 'T'))
        return FAILURE("OME's DimensionOrder \"%s\" is not valid", order);
    if ((image->size[OME_X] && image->size[OME_X] != format->width) ||
        (image->size[OME_Y] && image->size[OME_Y] != format->height))
        return FAILURE("OME's SizeX and SizeY are not those of the pages");
    ome_planes *planes = &ome->planes;
    planes->count = 1;
    for (int i = 0; i < 3; i++) {
        const int axis = ome->axes[i] = (int)(strchr(OME_LETTERS, order[4 - i]) - OME_LETTERS);
        int64_t size = larger(image->size[axis], 1);
        if (axis == OME_C && size % format->samples == 0)
            size /= format->samples; /* SizeC counts the samples of each page too */
        if (size > TIFF_MAX_PLANES / planes->count)
            return FAILURE("the description claims more planes than the limit of %" PRId64,
                           TIFF_MAX_PLANES);
        planes->count *= planes->size[i] = size;
    }
    planes->pages = allocate_or_fail((size_t)planes->count * sizeof *planes->pages);
    return planes->pages != NULL;
}

static bool place_run(ome_set *ome, const ome_run *run, page_range range)
{
    ome_planes *planes = &ome->planes;
    int64_t plane = 0;
    for (int i = 0; i < 3; i++) {
        const int64_t index = run->first[ome->axes[i]];
        if (index >= planes->size[i])
            return FAILURE("OME's First%c=%" PRId64 " lies outside the image",
                           OME_LETTERS[ome->axes[i]], index);
        plane = plane * planes->size[i] + index;
    }
    const int64_t room = planes->count - plane;
    const int64_t end = plane + (run->count < 0 ? room : smaller(run->count, room));
    for (int64_t page = range.first + smaller(run->page, TIFF_MAX_PLANES);
         page < range.end && plane < end; page++) {
        if (ome->stack->set.pages[page].minor)
            continue;
        if (planes->pages[plane])
            return FAILURE("OME's TiffData names plane %" PRId64 " twice", plane);
        planes->pages[plane++] = (int32_t)page + 1;
    }
    return true;
}

/* Of the first plane that is there and the first in this file, the one that leads to more. */
static ome_block choose_block(const ome_set *ome, int64_t *present)
{
    const ome_planes *planes = &ome->planes;
    int64_t first = -1;
    int64_t first_own = -1;
    for (int64_t plane = planes->count - 1; plane >= 0; plane--) {
        const int64_t page = planes->pages[plane] - 1;
        *present += page >= 0;
        first = page >= 0 ? plane : first;
        first_own = page >= 0 && page < ome->own_pages ? plane : first_own;
    }
    const ome_block from_start = ome_block_around(planes, first);
    const ome_block from_own = first_own < 0 ? from_start : ome_block_around(planes, first_own);
    return ome_block_count(&from_start) > ome_block_count(&from_own) ? from_start : from_own;
}

static void note_gaps(const ome_set *ome, const ome_block *block, int64_t present)
{
    image_reader *reader = ome->stack->reader;
    const int64_t claimed = ome->planes.count;
    if (present < claimed && !reader->request.alone) {
        header_draft text = {0};
        for (int i = 0; i < 3; i++) {
            const char name = "zct"[ome->axes[i]];
            if (block->size[i] < ome->planes.size[i])
                draft_text(&text, ", %c from %" PRId64 " to %" PRId64, name, block->start[i],
                           block->start[i] + block->size[i] - 1);
        }
        reader_note(reader,
                    "only %" PRId64 " of its %" PRId64
                    " planes are there, since %s%s; the image has %" PRId64 " of them%s",
                    present, claimed,
                    ome->missing_file ? "its set lacks " : "the acquisition stopped early",
                    ome->missing_file ? ome->missing_file : "", ome_block_count(block),
                    text.bytes ? text.bytes : "");
        free(text.bytes);
    }
    int64_t pages = 0;
    for (int64_t page = 0; page < ome->stack->set.page_count; page++)
        pages += !ome->stack->set.pages[page].minor;
    if (pages > present && ome->document.image_count == 1)
        reader_note(reader,
                    "its XML describes %" PRId64 " of %" PRId64
                    " pages, and the others are not read",
                    present, pages);
}

static bool set_geometry(const ome_set *ome, const ome_block *block)
{
    static const int spatial[] = {OME_X, OME_Y, OME_Z};
    const ome_image *image = ome->image;
    image_info *info = &ome->stack->reader->info;
    char names[4] = "";
    for (int i = 0; i < 3; i++)
        names[i] = "zct"[ome->axes[i]];
    if (!tiff_stack_arrange(ome->stack, names, block->size))
        return false;
    for (int i = 0; i < 3; i++)
        if (!tiff_stack_set_spacing(ome->stack, i, image->step[spatial[i]],
                                    image->unit[spatial[i]]))
            return false;
    if (info->time_axes && image->step[OME_T] > 0) {
        info->spacing[0] = image->step[OME_T];
        unit_set(info->time_unit, image->unit[OME_T]);
    }
    return true;
}

static bool take_image(ome_set *ome, int64_t first_page)
{
    tiff_stack *stack = ome->stack;
    const ome_image *image = ome->image;
    if (!size_planes(ome, &stack->set.formats[stack->set.pages[first_page].format]))
        return false;
    for (int64_t i = 0; i < image->run_count; i++)
        if (!place_run(ome, &ome->document.runs[image->first_run + i], ome->ranges[i]))
            return false;
    int64_t present = 0;
    const ome_block block = choose_block(ome, &present);
    note_gaps(ome, &block, present);
    for (int64_t index = 0; index < ome_block_count(&block); index++)
        if (!tiff_stack_add_page(stack, ome_block_page(&ome->planes, &block, index)))
            return false;
    return tiff_stack_settle_format(stack) && set_geometry(ome, &block);
}

/* An image with no TiffData has the pages after those of the images before it. */
static bool supply_runs(ome_set *ome)
{
    ome_document *document = &ome->document;
    const tiff_set *set = &ome->stack->set;
    int64_t page = 0;
    for (int64_t i = 0; i < document->image_count; i++) {
        ome_image *image = &document->images[i];
        if (!image->run_count) {
            if (!grow_or_fail(&document->runs, (size_t)document->run_count, sizeof(ome_run)))
                return false;
            image->first_run = document->run_count++;
            image->run_count = 1;
            document->runs[image->first_run] = (ome_run){.image = i, .page = page, .count = -1};
        }
        int64_t planes = 1;
        for (int axis = OME_Z; axis <= OME_T; axis++)
            planes = smaller(planes * smaller(larger(image->size[axis], 1), TIFF_MAX_PLANES),
                             TIFF_MAX_PLANES);
        if (page < ome->own_pages && !set->pages[page].minor)
            page += larger(planes / set->formats[set->pages[page].format].samples, 1);
    }
    return true;
}

static bool read_own_pages(const ome_set *ome, const char *cause, const char *name)
{
    tiff_stack *stack = ome->stack;
    if (!ome->own_pages)
        return FAILURE("%s%s", cause, name);
    if (!stack->reader->request.alone)
        reader_note(stack->reader,
                    "%s%s, so only this file's own pages are read, as a plain stack; --axis-names "
                    "says what they are",
                    cause, name);
    stack->set.page_count = ome->own_pages;
    return tiff_series_open(stack);
}

static bool open_document(ome_set *ome)
{
    const ome_document *document = &ome->document;
    image_reader *reader = ome->stack->reader;
    if (!document->image_count)
        return read_own_pages(ome,
                              *document->damage ? "the OME XML is damaged in "
                                                : "the OME XML describes no image",
                              document->damage);
    if (*document->damage)
        reader_note(reader, "the OME XML is damaged in %s; what comes before that is used",
                    document->damage);
    int64_t series = reader->request.series;
    int64_t first_page = -1;
    if (!reader_count_series(reader, document->image_count) || !supply_runs(ome) ||
        !list_files(ome, series, &first_page))
        return false;
    /* The file may hold a later position of a set whose first is not here. */
    for (int64_t i = 0; first_page < 0 && !reader->request.series_chosen && i < document->run_count;
         i++) {
        if (document->runs[i].image == series || !is_own(ome, &document->runs[i]))
            continue;
        series = document->runs[i].image;
        ome->missing_file = NULL;
        if (!list_files(ome, series, &first_page))
            return false;
    }
    if (first_page >= 0)
        return tiff_stack_count_series(ome->stack, document->image_count, series) &&
               take_image(ome, first_page);
    const char *cause =
        ome->missing_file ? "its set lacks " : "the OME XML names no page that is there";
    const char *name = ome->missing_file ? ome->missing_file : "";
    return reader->request.series_chosen
               ? FAILURE("--series %" PRId64 " is not there: %s%s", series, cause, name)
               : read_own_pages(ome, cause, name);
}

/* The XML of a companion file, or of a TIFF file that stands in for one, in new memory. */
static char *load_xml(const system_file *file)
{
    unsigned char start[16] = {0};
    if (!system_read(file, 0, start, (size_t)smaller(file->size, sizeof start)))
        return NULL;
    if (memcmp(start, "II", 2) == 0 || memcmp(start, "MM", 2) == 0) {
        const bool big_endian = start[0] == 'M';
        const size_t word = samples_integer(start + 2, 2, big_endian) == TIFF_VERSION_BIG ? 8 : 4;
        tiff_tags tags;
        tiff_value text = {0};
        if (tiff_tags_load(&tags, file,
                           samples_integer(start + word, word, big_endian) & (INT64_MAX >> 1)) &&
            tiff_tags_get(&tags, TIFFTAG_IMAGEDESCRIPTION, 0, &text) && !text.data)
            failure_set("it has no description");
        free(tags.entries);
        return text.data;
    }
    if (file->size > LARGEST_COMPANION) {
        failure_set("it is larger than the limit of 1 GiB");
        return NULL;
    }
    char *xml = allocate_or_fail((size_t)file->size + 1);
    if (xml && system_read(file, 0, xml, (size_t)file->size))
        return xml;
    free(xml);
    return NULL;
}

static bool parse_companion(ome_set *ome, const system_file *file)
{
    char *xml = load_xml(file);
    ome_xml_free(&ome->document);
    const bool parsed = xml && ome_xml_parse(xml, &ome->document);
    free(xml);
    return parsed;
}

static bool open_member(ome_set *ome)
{
    char *path = path_beside(ome, ome->document.metadata_file);
    system_file file = {0};
    bool opened = false;
    if (path && !system_exists(path))
        opened = read_own_pages(ome, "its set lacks ", path);
    else if (path)
        opened = ((system_open(&file, path) && parse_companion(ome, &file)) || failure_in(path)) &&
                 open_document(ome);
    system_close(&file);
    free(path);
    return opened;
}

static void release(ome_set *ome)
{
    ome_xml_free(&ome->document);
    free(ome->ranges);
    free(ome->planes.pages);
}

bool tiff_ome_open(tiff_stack *stack, char *xml)
{
    ome_set ome = {.stack = stack, .own_pages = stack->set.page_count};
    const ome_document *document = &ome.document;
    bool opened = ome_xml_parse(xml, &ome.document);
    memcpy(ome.own_uuid, document->uuid, sizeof ome.own_uuid);
    const bool member = document->metadata_file && !document->image_count;
    ome.names_only_itself = !member;
    for (int64_t i = 1; i < document->run_count; i++)
        if (compare_files(&document->runs[0], &document->runs[i]) != 0)
            ome.names_only_itself = false;
    opened = opened && (member ? open_member(&ome) : open_document(&ome));
    release(&ome);
    return opened;
}

bool tiff_ome_open_companion(tiff_stack *stack)
{
    ome_set ome = {.stack = stack};
    const bool opened = parse_companion(&ome, &stack->reader->file) && open_document(&ome);
    release(&ome);
    return opened;
}
