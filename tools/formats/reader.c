/* The entry points for reading: from what a format decodes to the slabs that the caller wants. */
#include "reader.h"

#include "foreign.h"
#include "format.h"
#include "utf8.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* The reader's buffers, of CHUNK_BYTES each. */
enum { STORED_CHUNK, SCALED_CHUNK, INTERLEAVED_CHUNK, CHUNKS };

#define CHUNK_ELEMENTS ((int64_t)(CHUNK_BYTES / sizeof(double)))

const char *image_error(void)
{
    return failure_message();
}

void reader_note(image_reader *reader, const char *format, ...)
{
    enum { MOST_NOTES = 12 };
    char text[1024] = "there are more notes than these";
    if (reader->note_count > MOST_NOTES)
        return;
    va_list arguments;
    va_start(arguments, format);
    if (reader->note_count++ < MOST_NOTES)
        (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const size_t start = reader->notes.length;
    draft_text(&reader->notes, "%s: %s", reader->path, text);
    draft_bytes(&reader->notes, "", 1);
    if (!reader->notes.failed)
        utf8_make_printable(reader->notes.bytes + start, "");
}

const char *image_next_note(image_reader *reader)
{
    if (reader->next_note >= reader->notes.length)
        return NULL;
    const char *note = reader->notes.bytes + reader->next_note;
    reader->next_note += strlen(note) + 1;
    return note;
}

bool reader_count_series(image_reader *reader, int64_t count)
{
    reader->info.series = (int)count;
    return reader->request.series < count ||
           FAILURE("there is no --series %d: the file has %" PRId64 " image%s, counted from 0",
                   reader->request.series, count, count == 1 ? "" : "s");
}

static bool open_file(image_reader *reader)
{
    if (system_is_folder(reader->path))
        return foreign_check_folder(reader->path) && foreign_check_series(reader->path) &&
               FAILURE("is a folder, not a file; --stack reads a folder of slices as a volume");
    if (!system_open(&reader->file, reader->path))
        return false;
    if (reader->file.size == 0)
        return FAILURE("the file is empty");
    if (reader->request.raw) {
        reader->info.format = IMAGE_RAW;
        return raw_open(reader, reader->request.raw);
    }
    unsigned char start[FORMAT_PROBE_BYTES + 1] = {0};
    return system_read(&reader->file, 0, start,
                       (size_t)smaller(reader->file.size, FORMAT_PROBE_BYTES)) &&
           format_recognise(start, reader->path, &reader->info.format) &&
           format_open(reader->info.format, reader);
}

static bool settle_axes(image_reader *reader, const char *names)
{
    image_info *info = &reader->info;
    if (!description_check(info))
        return false;
    if (!reader->axes.count) {
        axes_add_described(&reader->axes, info);
        if (info->channels > 1)
            axes_add(&reader->axes, 'c', info->channels);
    }
    const bool on_a_map = info->georeference != NULL;
    if (names && !axes_rename(&reader->axes, info, names))
        return false;
    if (on_a_map && !info->georeference)
        reader_note(reader, "its GeoTIFF tags do not fit --axis-names %s, and are left out", names);
    axes_orient(&reader->axes, info, reader->orientation);
    return reorder_plan(reader);
}

/* `slices` is NULL for one file. */
static image_reader *open_reader(const char *path, char *const *slices, int count,
                                 const image_request *request)
{
    image_reader *reader = allocate_or_fail(sizeof *reader);
    if (reader) {
        reader->info = description_default();
        reader->request = request ? *request : (image_request){0};
        reader->path = join_or_fail("", 0, path);
    }
    if (!reader || !reader->path ||
        !(slices ? slices_open(reader, slices, count) : open_file(reader)) ||
        !reader_count_series(reader, reader->info.series) ||
        !settle_axes(reader, slices ? NULL : reader->request.axis_names) || reader->notes.failed) {
        image_close(reader);
        failure_in(path);
        return NULL;
    }
    if (!reader->data_files.count) { /* whose names lie in the text */
        free(reader->lines.text);
        reader->lines = (header_lines){0};
    }
    reader->vectors_in_ras = reader->info.displacement && !slices;
    reader->info.type = reader->scaled ? IMAGE_FLOAT64 : reader->info.stored_type;
    return reader;
}

image_reader *image_open(const char *path, const image_request *request)
{
    return open_reader(path, NULL, 0, request);
}

image_reader *image_open_stack(char *const *paths, int count, const image_request *request)
{
    return open_reader(count == 1 ? paths[0] : "the stack", paths, count, request);
}

const image_info *image_describe(const image_reader *reader)
{
    return &reader->info;
}

void image_read_as(image_reader *reader, image_type type)
{
    reader->info.type = type;
}

static bool take_first_axis(image_info *info, int components)
{
    const int64_t found = info->shape[0];
    if (info->ndim < 2 || found > 3 || (components && found != components))
        return FAILURE("not a gradient: its first axis must have one component for each filtered "
                       "axis, and has size %" PRId64,
                       found);
    info->components = (int)found;
    info->ndim--;
    memmove(info->shape, info->shape + 1, (size_t)info->ndim * sizeof info->shape[0]);
    return true;
}

static bool take_channels(image_info *info, int components)
{
    /* MetaImage does not mark colour: there, `rgb` is a guess. */
    if (info->alpha || (info->rgb && info->format != IMAGE_METAIMAGE))
        return FAILURE("not a gradient: its channels are colours or opacity");
    /* NIfTI cannot tell a picture of vectors from a volume of one slice. */
    if (info->format == IMAGE_NIFTI && info->channels == 3 && !description_pad(info, 3))
        return false;
    /* Nor has it, or MetaImage, a series of pictures but with a z of size 1. */
    if (!components && info->time_axes == 1 && info->ndim == 4 && info->shape[1] == 1 &&
        info->channels == 2) {
        info->ndim--;
        memmove(info->shape + 1, info->shape + 2, 2 * sizeof info->shape[0]);
        memmove(info->spacing + 1, info->spacing + 2, 2 * sizeof info->spacing[0]);
    }
    if (!components)
        components = description_spatial_axes(info);
    if (info->channels % components != 0)
        return FAILURE("not a gradient: it needs %d components for each pixel, and has %" PRId64,
                       components, info->channels);
    info->components = components;
    info->channels /= components;
    info->rgb = false;
    return true;
}

bool image_read_components(image_reader *reader, int components)
{
    image_info *info = &reader->info;
    const bool bare = image_is_bare_array(info->format);
    if (bare && reader->request.axis_names)
        return FAILURE("%s: --axis-names has no letter for a gradient's components", reader->path);
    return (bare ? take_first_axis(info, components) : take_channels(info, components)) ||
           failure_in(reader->path);
}

uint64_t image_reader_memory(const image_reader *reader)
{
    return reader->memory + reader->lines.length + CHUNKS * CHUNK_BYTES;
}

static void *chunk(image_reader *reader, size_t which)
{
    if (!reader->chunks)
        reader->chunks = allocate_or_fail(CHUNKS * CHUNK_BYTES);
    return reader->chunks ? reader->chunks + which * CHUNK_BYTES : NULL;
}

static bool read_stored(image_reader *reader, int64_t first, int64_t count, void *to)
{
    return (reader->reorder ? reorder_read : reader->decode)(reader, first, count, to);
}

static bool read_converted(image_reader *reader, int64_t first, int64_t count, char *to)
{
    const image_info *info = &reader->info;
    if (info->type == info->stored_type && !reader->scaled && !reader->vectors_in_ras)
        return read_stored(reader, first, count, to);

    void *stored = chunk(reader, STORED_CHUNK);
    double *scaled = chunk(reader, SCALED_CHUNK);
    for (int64_t done = 0; done < count; done += CHUNK_ELEMENTS) {
        const size_t step = (size_t)smaller(count - done, CHUNK_ELEMENTS);
        char *place = to + (size_t)done * image_type_size(info->type);
        if (!stored || !scaled || !read_stored(reader, first + done, (int64_t)step, stored))
            return false;
        if (!reader->scaled && !reader->vectors_in_ras) {
            image_convert(place, info->type, stored, info->stored_type, step);
            continue;
        }
        image_convert(scaled, IMAGE_FLOAT64, stored, info->stored_type, step);
        for (size_t i = 0; reader->scaled && i < step; i++)
            scaled[i] = scaled[i] * reader->slope + reader->intercept;
        if (reader->vectors_in_ras)
            samples_flip_ras(scaled, IMAGE_FLOAT64, first + done, step,
                             info->channels * larger(info->components, 1));
        image_convert(place, info->type, scaled, IMAGE_FLOAT64, step);
    }
    return true;
}

/* From x, y, z for each element to planes of z, y, x. */
static bool read_interleaved(image_reader *reader, int64_t first, int64_t count, char *slab)
{
    const int64_t components = reader->info.components;
    const size_t size = image_type_size(reader->info.type);
    char *vectors = chunk(reader, INTERLEAVED_CHUNK);
    for (int64_t done = 0, step; done < count; done += step) {
        step = smaller(count - done, CHUNK_ELEMENTS / components);
        if (!vectors ||
            !read_converted(reader, (first + done) * components, step * components, vectors))
            return false;
        for (int64_t k = 0; k < components; k++)
            samples_copy(slab + (size_t)(k * count + done) * size, 1,
                         vectors + (size_t)(components - 1 - k) * size, (size_t)components,
                         (size_t)step, size);
    }
    return true;
}

static bool read_slab(image_reader *reader, int64_t first, int64_t count, char *slab)
{
    const image_info *info = &reader->info;
    const int64_t elements = image_elements(info);
    if (first < 0 || count < 0 || count > elements - first)
        return FAILURE("a read of %" PRId64 " elements from %" PRId64 " lies outside the image",
                       count, first);
    if (info->components > 1 && !image_is_bare_array(info->format))
        return read_interleaved(reader, first, count, slab);
    for (int64_t k = 0; k < larger(info->components, 1); k++)
        if (!read_converted(reader, k * elements + first, count,
                            slab + (size_t)(k * count) * image_type_size(info->type)))
            return false;
    return true;
}

bool image_read(image_reader *reader, int64_t first, int64_t count, void *slab)
{
    return read_slab(reader, first, count, slab) || failure_in(reader->path);
}

bool reader_copy_rows(image_reader *reader, const void *(*row)(image_reader *reader, int64_t y),
                      int64_t width, int64_t first, int64_t count, void *to)
{
    const size_t size = image_type_size(reader->info.stored_type);
    for (int64_t done = 0, step; done < count; done += step) {
        const int64_t x = (first + done) % width;
        const char *elements = row(reader, (first + done) / width);
        if (!elements)
            return false;
        step = smaller(count - done, width - x);
        memcpy((char *)to + (size_t)done * size, elements + (size_t)x * size, (size_t)step * size);
    }
    return true;
}

void image_close(image_reader *reader)
{
    if (!reader)
        return;
    if (reader->release)
        reader->release(reader->state);
    system_close(&reader->file);
    reorder_free(reader->reorder);
    data_files_free(&reader->data_files);
    free(reader->notes.bytes);
    free(reader->lines.text);
    free(reader->chunks);
    free(reader->path);
    free(reader);
}

bool image_has_data_in(const char *header, const char *path)
{
    image_reader *reader = system_exists(path) ? image_open(header, NULL) : NULL;
    bool found = false;
    for (int64_t i = 0; reader && !found && i < reader->data_files.count; i++) {
        char *data_path = data_files_path(&reader->data_files, i);
        found = data_path && system_same_file(data_path, path);
        free(data_path);
    }
    image_close(reader);
    return found;
}
