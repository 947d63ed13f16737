/* The entry points for reading: from what a format decodes to the slabs that the caller wants. */
#include "reader.h"

#include "format.h"

#include <inttypes.h>
#include <stdlib.h>

/* The reader's buffers, of CHUNK_BYTES each. */
enum { STORED_CHUNK, SCALED_CHUNK, INTERLEAVED_CHUNK, CHUNKS };

#define CHUNK_ELEMENTS ((int64_t)(CHUNK_BYTES / sizeof(double)))

const char *image_error(void)
{
    return failure_message();
}

static bool open_format(image_reader *reader, const char *path, const image_raw *raw)
{
    reader->info = description_default();
    reader->path = join_or_fail("", 0, path);
    if (!reader->path || !system_open(&reader->file, path))
        return false;
    if (reader->file.size == 0)
        return FAILURE("the file is empty");
    if (raw) {
        reader->info.format = IMAGE_RAW;
        return raw_open(reader, raw);
    }
    unsigned char start[FORMAT_PROBE_BYTES + 1] = {0};
    if (!system_read(&reader->file, 0, start,
                     (size_t)smaller(reader->file.size, FORMAT_PROBE_BYTES)))
        return false;
    reader->info.format = format_recognise(start, path);
    return format_open(reader->info.format, reader);
}

image_reader *image_open(const char *path, const image_raw *raw)
{
    image_reader *reader = allocate_or_fail(sizeof *reader);
    if (!reader || !open_format(reader, path, raw)) {
        image_close(reader);
        failure_in(path);
        return NULL;
    }
    if (!reader->data_files.count) { /* whose names lie in the text */
        free(reader->lines.text);
        reader->lines = (header_lines){0};
    }
    reader->info.type = reader->scaled ? IMAGE_FLOAT64 : reader->info.stored_type;
    return reader;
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
    return (image_is_bare_array(info->format) ? take_first_axis(info, components)
                                              : take_channels(info, components)) ||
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

static bool read_converted(image_reader *reader, int64_t first, int64_t count, char *to)
{
    const image_info *info = &reader->info;
    if (info->type == info->stored_type && !reader->scaled)
        return reader->decode(reader, first, count, to);

    void *stored = chunk(reader, STORED_CHUNK);
    double *scaled = chunk(reader, SCALED_CHUNK);
    for (int64_t done = 0; done < count; done += CHUNK_ELEMENTS) {
        const size_t step = (size_t)smaller(count - done, CHUNK_ELEMENTS);
        char *place = to + (size_t)done * image_type_size(info->type);
        if (!stored || !scaled || !reader->decode(reader, first + done, (int64_t)step, stored))
            return false;
        if (!reader->scaled) {
            image_convert(place, info->type, stored, info->stored_type, step);
            continue;
        }
        image_convert(scaled, IMAGE_FLOAT64, stored, info->stored_type, step);
        for (size_t i = 0; i < step; i++)
            scaled[i] = scaled[i] * reader->slope + reader->intercept;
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
                      int64_t first, int64_t count, void *to)
{
    const image_info *info = &reader->info;
    const int64_t width = info->shape[1] * info->channels * larger(info->components, 1);
    const size_t size = image_type_size(info->stored_type);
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
    free(reader->data_files.names);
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
        char *data_path = data_files_path(&reader->data_files, i, header);
        found = data_path && system_same_file(data_path, path);
        free(data_path);
    }
    image_close(reader);
    return found;
}
