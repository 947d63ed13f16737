/* The decoder of formats that are a header and one array. */
#include "reader.h"

#include <inttypes.h>
#include <stdlib.h>

/* Reading through a gap of this size is about as dear as a call to skip it. */
#define GAP_BYTES 4096
#define MAX_CURSORS 256

/* Part of the array. Strides are in elements. */
typedef struct box {
    int rank;
    int64_t size[IMAGE_MAX_AXES], disk_stride[IMAGE_MAX_AXES], slab_stride[IMAGE_MAX_AXES];
} box;

typedef struct array {
    array_layout layout;
    size_t element_size;
    int64_t elements;
    int cursors;

    /* The data is in equal parts, a file each, of which one is open. */
    int64_t part_bytes, part;
    system_file data_file;
    source *source;
    int64_t skip;

    box whole; /* of rank 0 if the array lies in C order */
    char *window;

    /* In Fortran order any slab is spread over the whole file, so thin ones come from a block. */
    char *block;
    int64_t block_elements, block_first;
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
    case SOURCE_TEXT: return data->part_bytes / (int64_t)data->element_size * 2 - 1;
    case SOURCE_HEX: return data->part_bytes * 2;
    default: return data->part_bytes;
    }
}

static bool open_source(array *data, const system_file *file, image_type type)
{
    const array_layout *layout = &data->layout;
    const bool deflated = layout->encoding == SOURCE_DEFLATE;
    int64_t start = smaller(layout->offset, file->size);
    if (!skip_lines(file, layout->line_skip, &start))
        return false;
    data->skip = deflated ? larger(layout->byte_skip, 0) : 0;
    if (!deflated)
        start += smaller(larger(layout->byte_skip, 0), file->size - start);
    if (file->size - start < least_bytes(data))
        return FAILURE("the file is cut short: the header claims %" PRId64
                       " bytes of data, and there are only %" PRId64 "%s",
                       data->part_bytes, file->size - start,
                       layout->encoding == SOURCE_RAW ? "" : " to decode them from");

    data->source = source_open(file, start, layout->encoding, type, data->cursors);
    if (!data->source || layout->byte_skip >= 0)
        return data->source != NULL;
    int64_t length = file->size - start;
    if (deflated && !source_finish(data->source, 0, &length))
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
    char *path =
        reader->data_files.count ? data_files_path(&reader->data_files, part, reader->path) : NULL;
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
        char *path = data_files_path(&reader->data_files, part, reader->path);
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

static bool read_in_part(array *data, int64_t offset, void *to, int64_t bytes)
{
    const bool last = data->layout.encoding == SOURCE_DEFLATE && offset + bytes == data->part_bytes;
    int64_t length;
    return source_read(data->source, data->skip + offset, to, (size_t)bytes) &&
           (!last || source_finish(data->source, data->skip + offset + bytes, &length));
}

/* Reads elements in the order of the disk. */
static bool read_run(image_reader *reader, int64_t first, int64_t count, char *to)
{
    array *data = reader->state;
    const int64_t size = (int64_t)data->element_size;
    for (int64_t done = 0, step; done < count * size; done += step) {
        const int64_t part = (first * size + done) / data->part_bytes;
        const int64_t offset = (first * size + done) % data->part_bytes;
        step = smaller(count * size - done, data->part_bytes - offset);
        if (!open_part(reader, part) || !read_in_part(data, offset, to + done, step))
            return blame_part(reader, part);
    }
    return true;
}

/* Copies a box that lies in `window` as it does on disk. */
static void scatter(const box *part, const char *window, char *to, size_t size)
{
    int inner = 0;
    for (int axis = 1; axis < part->rank; axis++)
        if (part->size[axis] >= part->size[inner])
            inner = axis;
    int64_t index[IMAGE_MAX_AXES] = {0};
    for (int axis = 0; axis >= 0;) {
        int64_t disk = 0;
        int64_t slab = 0;
        for (int i = 0; i < part->rank; i++) {
            disk += index[i] * part->disk_stride[i];
            slab += index[i] * part->slab_stride[i];
        }
        samples_copy(to + (size_t)slab * size, (size_t)part->slab_stride[inner],
                     window + (size_t)disk * size, (size_t)part->disk_stride[inner],
                     (size_t)part->size[inner], size);
        for (axis = part->rank - 1; axis >= 0; axis--) {
            if (axis != inner && ++index[axis] < part->size[axis])
                break;
            index[axis] = 0;
        }
    }
}

/* Halves the box along the disk's slowest axis until a piece fits the window with small gaps. */
/* NOLINTNEXTLINE(misc-no-recursion): halving keeps it shallow */
static bool gather(image_reader *reader, box part, int64_t disk, char *to)
{
    const array *data = reader->state;
    const int64_t size = (int64_t)data->element_size;
    int outer = 0;
    int64_t span = 1;
    int64_t count = 1;
    int64_t runs = 1;
    for (int axis = 0; axis < part.rank; axis++) {
        span += (part.size[axis] - 1) * part.disk_stride[axis];
        count *= part.size[axis];
        runs *= part.disk_stride[axis] == 1 ? 1 : part.size[axis];
        if (part.size[outer] == 1 ||
            (part.size[axis] > 1 && part.disk_stride[axis] > part.disk_stride[outer]))
            outer = axis;
    }
    /* A decoder that went through a gap would have to start again to come back for it. */
    const int64_t gap = data->layout.encoding == SOURCE_RAW ? GAP_BYTES : 0;
    if (span * size <= (int64_t)CHUNK_BYTES && (span - count) * size <= runs * gap) {
        if (!read_run(reader, disk, span, data->window))
            return false;
        scatter(&part, data->window, to, data->element_size);
        return true;
    }
    box rest = part;
    const int64_t half = part.size[outer] / 2;
    part.size[outer] = half;
    rest.size[outer] -= half;
    return gather(reader, part, disk, to) &&
           gather(reader, rest, disk + half * part.disk_stride[outer],
                  to + half * part.slab_stride[outer] * size);
}

/* Cuts a range of C order into boxes. */
static bool read_reordered(image_reader *reader, int64_t first, int64_t count, char *to)
{
    array *data = reader->state;
    if (!data->window)
        data->window = allocate_or_fail(CHUNK_BYTES);
    while (data->window && count > 0) {
        box part = data->whole;
        int64_t disk = 0;
        int64_t taken = 0;
        for (int axis = 0; !taken; axis++) {
            const int64_t stride = part.slab_stride[axis];
            const int64_t index = first / stride % part.size[axis];
            disk += index * part.disk_stride[axis];
            if (first % stride == 0)
                taken = smaller(count / stride, part.size[axis] - index) * stride;
            part.size[axis] = larger(taken / stride, 1);
        }
        if (!gather(reader, part, disk, to))
            return false;
        first += taken;
        count -= taken;
        to += (size_t)taken * data->element_size;
    }
    return data->window != NULL;
}

static bool read_through_block(image_reader *reader, int64_t first, int64_t count, char *to)
{
    array *data = reader->state;
    const size_t size = data->element_size;
    if (!data->block)
        data->block = allocate_or_fail((size_t)data->block_elements * size);
    for (int64_t done = 0, step; data->block && done < count; done += step) {
        const int64_t offset = (first + done) % data->block_elements;
        const int64_t start = first + done - offset;
        const int64_t length = smaller(data->block_elements, data->elements - start);
        if (data->block_first != start) {
            data->block_first = -1;
            if (!read_reordered(reader, start, length, data->block))
                return false;
            data->block_first = start;
        }
        step = smaller(count - done, length - offset);
        memcpy(to + (size_t)done * size, data->block + (size_t)offset * size, (size_t)step * size);
    }
    return data->block != NULL;
}

static bool decode(image_reader *reader, int64_t first, int64_t count, void *to)
{
    const array *data = reader->state;
    bool (*read)(image_reader *, int64_t, int64_t, char *) = read_run;
    if (data->whole.rank)
        read = count < data->block_elements ? read_through_block : read_reordered;
    if (!read(reader, first, count, to))
        return false;
    if (data->layout.encoding != SOURCE_TEXT)
        samples_to_host(to, (size_t)count, data->element_size, data->layout.big_endian);
    return true;
}

static void release(void *state)
{
    array *data = state;
    close_part(data);
    free(data->window);
    free(data->block);
    free(data);
}

static void plan_fortran_order(array *data, const image_info *info)
{
    box *whole = &data->whole;
    whole->rank = info->ndim;
    for (int axis = 0; axis < info->ndim; axis++) {
        whole->size[axis] = info->shape[axis];
        whole->disk_stride[axis] = axis ? whole->disk_stride[axis - 1] * info->shape[axis - 1] : 1;
        whole->slab_stride[axis] = data->elements / whole->disk_stride[axis] / info->shape[axis];
    }
    /* Each block costs a pass over the file. */
    const int64_t mebibyte = (1 << 20) / (int64_t)data->element_size;
    const int64_t block = smaller(larger(data->elements / 16, mebibyte), 32 * mebibyte);
    const int64_t plane = larger(whole->slab_stride[0], 1);
    data->block_elements = smaller(block > plane ? block - block % plane : block, data->elements);
}

bool array_open(image_reader *reader, const array_layout *layout)
{
    const image_info *info = &reader->info;
    array *data = description_check(info) ? allocate_or_fail(sizeof *data) : NULL;
    if (!data)
        return false;
    *data = (array){.layout = *layout,
                    .element_size = image_type_size(info->stored_type),
                    .elements = image_elements(info),
                    .cursors = 3, /* enough for a wrap border's jumps */
                    .part = -1,
                    .block_first = -1};
    reader->state = data;
    reader->decode = decode;
    reader->release = release;

    const int64_t plane = layout->plane;
    const int64_t channels = info->channels;
    if (layout->fortran_order) {
        plan_fortran_order(data, info);
    } else if (plane > 1 && channels > 1) {
        data->whole = (box){.rank = 3,
                            .size = {data->elements / plane / channels, plane, channels},
                            .disk_stride = {plane * channels, 1, plane},
                            .slab_stride = {plane * channels, channels, 1}};
        data->cursors = (int)smaller(2 * channels + 1, MAX_CURSORS);
    }
    reader->memory = CHUNK_BYTES + (uint64_t)data->block_elements * data->element_size;
    if (layout->encoding != SOURCE_RAW)
        reader->memory += (uint64_t)(data->cursors + 1) * SOURCE_CURSOR_BYTES;

    const int64_t parts = larger(reader->data_files.count, 1);
    if (data->elements % parts != 0)
        return FAILURE("%" PRId64 " data files cannot hold equal parts of the image", parts);
    data->part_bytes = data->elements / parts * (int64_t)data->element_size;
    for (int64_t part = parts - 1; part >= 0; part--)
        if (!open_part(reader, part))
            return blame_part(reader, part);
    return true;
}
