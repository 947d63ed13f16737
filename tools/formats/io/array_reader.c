/* The decoder of formats that are a header and one array. */
#include "reader.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct array {
    array_layout layout;
    size_t element_size;
    bool spare_noted;

    /* The data is in equal parts, a file each, of which one is open. */
    int64_t part_bytes, part;
    system_file data_file;
    source *source;
    int64_t start, skip; /* in the file, and then in what it decodes to */
} array;

static bool skip_lines(const system_file *file, int64_t lines, int64_t *offset)
{
    while (lines > 0) {
        char text[4096];
        const size_t length = (size_t)smaller(file->size - *offset, sizeof text);
        if (length == 0)
            return FAILURE("the file ends within the lines that the header says to skip");
        if (!system_read(file, *offset, text, length))
            return false;
        size_t taken = 0;
        while (taken < length && lines > 0)
            lines -= text[taken++] == '\n';
        *offset += (int64_t)taken;
    }
    return true;
}

/* The fewest bytes of file that could hold one part. */
static int64_t least_bytes(const array *data)
{
    switch (data->layout.encoding) {
    case SOURCE_DEFLATE: return data->part_bytes / DEFLATE_RATIO + data->skip / DEFLATE_RATIO;
    case SOURCE_BZIP2: return 1;
    case SOURCE_TEXT: return data->part_bytes / (int64_t)data->element_size * 2 - 1;
    case SOURCE_HEX: return data->part_bytes * 2;
    default: return data->part_bytes;
    }
}

static bool open_source(array *data, const system_file *file, image_type type)
{
    const array_layout *layout = &data->layout;
    const bool compressed = source_is_compressed(layout->encoding);
    int64_t start = smaller(layout->offset, file->size);
    if (!skip_lines(file, layout->line_skip, &start))
        return false;
    data->skip = compressed ? larger(layout->byte_skip, 0) : 0;
    if (!compressed)
        start += smaller(larger(layout->byte_skip, 0), file->size - start);
    if (file->size - start < least_bytes(data))
        return FAILURE("the file is cut short: the header claims %" PRId64
                       " bytes of data, and there are only %" PRId64 "%s",
                       data->part_bytes, file->size - start,
                       layout->encoding == SOURCE_RAW ? "" : " to decode them from");

    data->start = start;
    data->source = source_open(file, start, layout->encoding, type);
    if (!data->source || layout->byte_skip >= 0)
        return data->source != NULL;
    int64_t length = file->size - start;
    if (compressed && !source_finish(data->source, 0, &length))
        return false;
    data->skip = larger(length - data->part_bytes, 0);
    return true;
}

static void close_part(array *data)
{
    source_close(data->source);
    system_close(&data->data_file);
    data->source = NULL;
    data->part = -1;
}

static bool blame_part(const image_reader *reader, int64_t part)
{
    char *path = reader->data_files.count ? data_files_path(&reader->data_files, part) : NULL;
    if (path)
        failure_set("data file %s: %s", path, image_error());
    free(path);
    return false;
}

static bool open_part(image_reader *reader, int64_t part)
{
    array *data = reader->state;
    if (part == data->part)
        return true;
    close_part(data);
    const system_file *file = &reader->file;
    if (reader->data_files.count) {
        char *path = data_files_path(&reader->data_files, part);
        const bool opened = path && system_open(&data->data_file, path);
        free(path);
        if (!opened)
            return false;
        file = &data->data_file;
    }
    if (!open_source(data, file, reader->info.stored_type))
        return false;
    data->part = part;
    return true;
}

static void note_spare_bytes(image_reader *reader, int64_t bytes)
{
    array *data = reader->state;
    if (bytes > 0 && data->layout.handwritten && !data->spare_noted) {
        data->spare_noted = true;
        reader_note(reader,
                    "the header describes %" PRId64 " bytes of data, and %" PRId64
                    " more follow unread; check its sizes and its type",
                    data->part_bytes, bytes);
    }
}

static bool read_in_part(image_reader *reader, int64_t offset, void *to, int64_t bytes)
{
    const array *data = reader->state;
    source_keep_streams(data->source, reader->streams);
    if (!source_read(data->source, data->skip + offset, to, (size_t)bytes))
        return false;
    if (!source_is_compressed(data->layout.encoding) || offset + bytes < data->part_bytes)
        return true;
    int64_t length;
    if (!source_finish(data->source, data->skip + data->part_bytes, &length))
        return false;
    note_spare_bytes(reader, length - data->skip - data->part_bytes);
    return true;
}

static bool decode(image_reader *reader, int64_t first, int64_t count, void *to)
{
    const array *data = reader->state;
    const int64_t size = (int64_t)data->element_size;
    for (int64_t done = 0, step; done < count * size; done += step) {
        const int64_t part = (first * size + done) / data->part_bytes;
        const int64_t offset = (first * size + done) % data->part_bytes;
        step = smaller(count * size - done, data->part_bytes - offset);
        if (!open_part(reader, part) || !read_in_part(reader, offset, (char *)to + done, step))
            return blame_part(reader, part);
    }
    if (data->layout.encoding != SOURCE_TEXT)
        samples_to_host(to, (size_t)count, data->element_size, data->layout.big_endian);
    return true;
}

static void release(void *state)
{
    close_part(state);
    free(state);
}

/* Looks at what follows the data of the open part. A last line end is no sign of a mistake. */
static bool check_end(image_reader *reader)
{
    const array *data = reader->state;
    if (data->layout.encoding == SOURCE_TEXT) {
        const int64_t values = data->part_bytes / (int64_t)data->element_size;
        bool more = false;
        return source_has_more_values(data->source, values, &more) &&
               (!more || FAILURE("the data has more values than the %" PRId64
                                 " that the header says; a comma separates values, so write "
                                 "decimals with a point",
                                 values));
    }
    const system_file *file = reader->data_files.count ? &data->data_file : &reader->file;
    const int64_t end = data->start + data->skip + data->part_bytes;
    if (data->layout.encoding != SOURCE_RAW || end == file->size)
        return true;
    char tail[4] = "";
    const int64_t spare = file->size - end;
    if (!system_read(file, end, tail, (size_t)smaller(spare, sizeof tail - 1)))
        return false;
    if ((int64_t)strspn(tail, "\r\n") < spare)
        note_spare_bytes(reader, spare);
    return true;
}

static read_access access_to(source_encoding encoding, int64_t parts)
{
    if (encoding == SOURCE_RAW)
        return PLAIN_ACCESS;
    if (encoding == SOURCE_BZIP2)
        return (read_access){.stream_memory = SOURCE_BZIP2_BYTES};
    /* Turning to another file forgets the places in this one. */
    return (read_access){.most_streams = parts > 1 ? 1 : SOURCE_MOST_STREAMS,
                         .stream_memory = (SOURCE_CURSORS(1) + 1) * SOURCE_CURSOR_BYTES};
}

bool array_open(image_reader *reader, const array_layout *layout)
{
    const image_info *info = &reader->info;
    array *data = description_check(info) ? allocate_or_fail(sizeof *data) : NULL;
    if (!data)
        return false;
    *data =
        (array){.layout = *layout, .element_size = image_type_size(info->stored_type), .part = -1};
    const int64_t parts = larger(reader->data_files.count, 1);
    reader->state = data;
    reader->decode = decode;
    reader->release = release;
    reader->access = access_to(layout->encoding, parts);

    if (image_elements(info) % parts != 0)
        return FAILURE("%" PRId64 " data files cannot hold equal parts of the image", parts);
    data->part_bytes = image_elements(info) / parts * (int64_t)data->element_size;
    for (int64_t part = parts - 1; part >= 0; part--)
        if (!open_part(reader, part) || !check_end(reader))
            return blame_part(reader, part);
    return true;
}
