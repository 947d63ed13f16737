/* The encoder of formats that are a header and one array. */
#include "writer.h"

#include <stdlib.h>

#ifdef HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif

#define DEFLATER_BYTES ((uint64_t)300 << 10)

typedef struct array {
    array_plan plan;
    const system_file *file; /* that takes the elements, unless they go straight to gzip */
    int64_t offset, end;     /* of the elements in it */
    /* gzip needs its bytes in order, so planes that fill side by side wait in a file. */
    system_file spool;
    char chunk[CHUNK_BYTES];
#ifdef HAVE_ZLIB
    z_stream deflater;
    int64_t deflated_bytes;
    unsigned char deflated[64 << 10];
#endif
} array;

#ifdef HAVE_ZLIB
/* No bytes end the stream. */
static bool put_gzip(image_writer *writer, const void *bytes, size_t count)
{
    array *data = writer->state;
    z_stream *deflater = &data->deflater;
    deflater->next_in = bytes;
    for (int status = Z_OK; bytes ? count > 0 : status != Z_STREAM_END;) {
        const uInt offered = (uInt)smaller((int64_t)count, 1 << 30);
        deflater->avail_in = offered;
        deflater->next_out = data->deflated;
        deflater->avail_out = sizeof data->deflated;
        status = deflate(deflater, bytes ? Z_NO_FLUSH : Z_FINISH);
        if (status != Z_OK && status != Z_STREAM_END)
            return FAILURE("zlib failed: %s", zError(status));
        const size_t made = sizeof data->deflated - deflater->avail_out;
        if (!system_write(&writer->file.file, data->deflated_bytes, data->deflated, made))
            return false;
        data->deflated_bytes += (int64_t)made;
        count -= offered - deflater->avail_in;
    }
    return true;
}

static bool start_gzip(image_writer *writer)
{
    array *data = writer->state;
    const int gzip_wrapper = MAX_WBITS + 16;
    writer->memory += DEFLATER_BYTES;
    /* Higher levels take several times as long, and gain little on measured values. */
    if (deflateInit2(&data->deflater, Z_BEST_SPEED, Z_DEFLATED, gzip_wrapper, 8,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return FAILURE("out of memory for zlib");
    return put_gzip(writer, writer->header.bytes, writer->header.length);
}
#else
static bool start_gzip(image_writer *writer)
{
    (void)writer;
    return failure_without("zlib", "compressed data");
}

static bool put_gzip(image_writer *writer, const void *bytes, size_t count)
{
    (void)bytes;
    (void)count;
    return start_gzip(writer);
}
#endif

/* Writes elements at their index on disk. */
static bool put(image_writer *writer, int64_t index, const void *elements, int64_t count)
{
    const array *data = writer->state;
    const size_t size = image_type_size(writer->info.stored_type);
    if (!data->file)
        return put_gzip(writer, elements, (size_t)count * size);
    return system_write(data->file, data->offset + index * (int64_t)size, elements,
                        (size_t)count * size);
}

static bool encode_in_order(image_writer *writer, int64_t first, int64_t count, const void *slab)
{
    const image_info *info = &writer->info;
    const size_t bytes = (size_t)count * image_type_size(info->stored_type);
    for (int k = 0; k < larger(info->components, 1); k++)
        if (!put(writer, k * image_elements(info) + first, (const char *)slab + (size_t)k * bytes,
                 count))
            return false;
    return true;
}

/* From planes of z, y, x to x, y, z for each element. */
static bool encode_interleaved(image_writer *writer, int64_t first, int64_t count, const void *slab)
{
    array *data = writer->state;
    const int64_t components = writer->info.components;
    const size_t size = image_type_size(writer->info.stored_type);
    for (int64_t done = 0, step; done < count; done += step) {
        step = smaller(count - done, (int64_t)(CHUNK_BYTES / size) / components);
        for (int64_t k = 0; k < components; k++)
            samples_copy(data->chunk + (size_t)writer_component_place(writer, k) * size,
                         (size_t)components, (const char *)slab + (size_t)(k * count + done) * size,
                         1, (size_t)step, size);
        if (!put(writer, (first + done) * components, data->chunk, step * components))
            return false;
    }
    return true;
}

/* Writes one of each pixel's values, for the pixels from `pixel` to `end`. */
static bool put_planes(image_writer *writer, int64_t value, int64_t pixel, int64_t end,
                       const char *from)
{
    array *data = writer->state;
    const int64_t plane = data->plan.plane;
    const size_t channels = (size_t)writer->info.channels;
    const size_t size = image_type_size(writer->info.stored_type);
    for (int64_t step; pixel < end; pixel += step) {
        step = smaller(end - pixel, plane - pixel % plane);
        if (channels > 1) {
            step = smaller(step, (int64_t)(CHUNK_BYTES / size));
            samples_copy(data->chunk, 1, from, channels, (size_t)step, size);
        }
        const int64_t index = (pixel / plane * writer_pixel_values(writer) + value) * plane;
        if (!put(writer, index + pixel % plane, channels > 1 ? data->chunk : from, step))
            return false;
        if (pixel + step < end)
            from += (size_t)step * channels * size;
    }
    return true;
}

static bool encode_planar(image_writer *writer, int64_t first, int64_t count, const void *slab)
{
    const int64_t channels = larger(writer->info.channels, 1);
    const int64_t components = larger(writer->info.components, 1);
    const size_t size = image_type_size(writer->info.stored_type);
    for (int64_t k = 0; k < components; k++) {
        for (int64_t i = 0; i < smaller(channels, count); i++) {
            const int64_t pixel = (first + i) / channels;
            if (!put_planes(writer,
                            (first + i) % channels * components + writer_component_place(writer, k),
                            pixel, pixel + (count - i + channels - 1) / channels,
                            (const char *)slab + (size_t)(k * count + i) * size))
                return false;
        }
    }
    return true;
}

static bool finish(image_writer *writer)
{
    array *data = writer->state;
    if (!data->plan.gzip)
        return true;
    for (int64_t done = 0, step; data->file && done < data->end; done += step) {
        step = smaller(data->end - done, CHUNK_BYTES);
        if (!system_read(data->file, done, data->chunk, (size_t)step) ||
            !put_gzip(writer, data->chunk, (size_t)step))
            return false;
    }
    return put_gzip(writer, NULL, 0);
}

static void release(void *state)
{
    array *data = state;
#ifdef HAVE_ZLIB
    deflateEnd(&data->deflater);
#endif
    system_close(&data->spool);
    free(data);
}

bool array_start(image_writer *writer, const array_plan *plan)
{
    const image_info *info = &writer->info;
    const header_draft *header = &writer->header;
    array *data = header->failed ? NULL : allocate_or_fail(sizeof *data);
    if (!data)
        return false;
    data->plan = *plan;
    writer->state = data;
    writer->memory = sizeof *data;
    writer->finish = finish;
    writer->release = release;
    writer->encode = encode_in_order;
    if (plan->plane > 1 && writer_pixel_values(writer) > 1)
        writer->encode = encode_planar;
    else if (info->components > 1 && !plan->leading_components)
        writer->encode = encode_interleaved;

    if (!writer->file.name && !staged_create(&writer->file, writer->path))
        return false;
    if (!(plan->gzip ? start_gzip(writer)
                     : system_write(&writer->file.file, 0, header->bytes, header->length)))
        return false;

    if (plan->gzip) {
        if (writer->encode != encode_planar)
            return true;
        if (!staged_scratch(&data->spool, writer->path))
            return false;
        data->file = &data->spool;
    } else if (writer->data_file.file.open) {
        data->file = &writer->data_file.file;
    } else {
        data->file = &writer->file.file;
        data->offset = (int64_t)header->length;
    }
    data->end = data->offset + description_pixels(info) * writer_pixel_values(writer) *
                                   (int64_t)image_type_size(info->stored_type);
    return system_reserve(data->file, data->end);
}
