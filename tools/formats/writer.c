/* The entry points for writing. */
#include "writer.h"

#include "format.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int64_t writer_pixel_values(const image_writer *writer)
{
    return writer->info.channels * larger(writer->info.components, 1);
}

int writer_tensor_rank(const image_writer *writer)
{
    const image_info *info = &writer->info;
    const bool is_one = info->component_kind == IMAGE_SYMMETRIC_TENSOR && info->channels == 1;
    return !is_one ? 0 : info->components == 6 ? 3 : info->components == 3 ? 2 : 0;
}

int64_t writer_component_place(const image_writer *writer, int64_t component)
{
    static const int upper_by_rows[] = {5, 4, 2, 3, 1, 0};
    const image_info *info = &writer->info;
    if (info->component_kind == IMAGE_LIST)
        return component;
    const bool is_lower = info->format == IMAGE_NIFTI && writer_tensor_rank(writer) > 0;
    if (info->component_kind == IMAGE_SYMMETRIC_TENSOR && info->components == 6 && !is_lower)
        return upper_by_rows[component];
    return larger(info->components, 1) - 1 - component;
}

static unsigned placement_details(const image_info *info, const image_placement *other)
{
    return (placement_origin_differs(info, other) ? DETAIL_ORIGIN : 0U) |
           (placement_direction_differs(info, other) ? DETAIL_DIRECTION : 0U);
}

void writer_store_placement(image_writer *writer, const image_placement *stored)
{
    writer->unheld |= placement_details(&writer->info, stored);
}

static bool has_turned_frame(const image_frame *frame)
{
    for (int i = 0; i < frame->dimensions * frame->dimensions; i++) {
        const int axis = i / frame->dimensions;
        if (fabs(frame->axes[axis][i % frame->dimensions] - (axis == i % frame->dimensions)) > 1e-6)
            return true;
    }
    return false;
}

/* The details in which the image differs from a bare array. */
static unsigned details_of(const image_info *info)
{
    const image_placement identity = placement_identity(3);
    unsigned details = placement_details(info, &identity);
    for (int axis = 0; axis < info->ndim; axis++)
        if (info->spacing[axis] != 1)
            details |= axis < info->time_axes ? DETAIL_TIME_STEP : DETAIL_SPACING;
    details |= *info->unit ? DETAIL_UNIT : 0U;
    details |= info->alpha ? DETAIL_ALPHA : 0U;
    details |= info->time_axes && info->time_origin != 0 ? DETAIL_TIME_ORIGIN : 0U;
    details |= info->time_axes && *info->time_unit ? DETAIL_TIME_UNIT : 0U;
    details |= info->nifti_forms.differ ? DETAIL_QFORM : 0U;
    details |= has_turned_frame(&info->frame) ? DETAIL_FRAME : 0U;
    details |= info->georeference ? DETAIL_GEOREFERENCE : 0U;
    details |= info->has_nodata && !(isnan(info->nodata) && samples_kind(info->type) == 'f')
                   ? DETAIL_NODATA
                   : 0U;
    return details;
}

static void list_losses(image_writer *writer)
{
    static const char *const names[] = {
        "spacing",
        "origin",
        "direction",
        "unit",
        "time step",
        "time origin",
        "time unit",
        "the marking of alpha",
        "the qform, which differs from the sform that is kept",
        "the measurement frame, in which its values stay",
        "the map projection",
        "the no-data value",
    };
    const unsigned lost =
        details_of(&writer->info) & (writer->unheld | (DETAIL_RARE & ~writer->rare_held));
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (lost >> i & 1)
            length += (size_t)snprintf(writer->losses + length, sizeof writer->losses - length,
                                       "%s%s", length ? ", " : "", names[i]);
}

/* The first `length` bytes of the header's path and ".raw", less what readers of the header would
 * take for a line end, a pattern or padding. */
static char *data_path_from(const char *header_path, size_t length)
{
    char *path = join_or_fail(header_path, length, ".raw");
    char *name = path ? path + system_folder_length(path) : NULL;
    for (char *at = name; at && *at; at++)
        if ((unsigned char)*at < ' ' || *at == '%' || (at == name && strchr(" =:", *at)))
            *at = '_';
    return path;
}

/* Whether the data of the header at `real` may go to `path`, beside it. Any file there but the old
 * header's own may be an input, or another header's data. Through a symbolic link to the header, a
 * file of that name beside the link would be read instead. */
static bool is_free_for_data(const char *named, const char *real, const char *path)
{
    if (system_exists(path) && !image_has_data_in(real, path))
        return FAILURE("its data would overwrite %s, which belongs to something else", path);
    char *rival =
        join_or_fail(named, system_folder_length(named), path + system_folder_length(path));
    const bool unrivalled = rival && (!system_exists(rival) || system_same_file(rival, path) ||
                                      FAILURE("%s would be taken for its data", rival));
    free(rival);
    return unrivalled;
}

static bool detach_beside(image_writer *writer, const char *real)
{
    const char *dot = strrchr(real + system_folder_length(real), '.');
    const size_t lengths[] = {dot ? (size_t)(dot - real) : strlen(real), strlen(real)};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        char *path = data_path_from(real, lengths[i]);
        if (!path)
            return false;
        const bool usable = is_free_for_data(writer->path, real, path);
        const char *name = path + system_folder_length(path);
        if (usable)
            draft_text(&writer->header, "%s%s\n", strncmp(name, "LIST", 4) == 0 ? "./" : "", name);
        const bool created =
            usable && (staged_create(&writer->data_file, path) || failure_in(path));
        free(path);
        if (usable)
            return created;
    }
    return false;
}

bool writer_detach(image_writer *writer)
{
    char *real = system_follow_link(writer->path);
    const bool detached = real && detach_beside(writer, real);
    free(real);
    return detached;
}

static image_type type_on_disk(image_type type, image_format format)
{
    if (image_is_bare_array(format))
        return type;
    if (type == IMAGE_FLOAT16)
        return IMAGE_FLOAT32;
    return type == IMAGE_BOOL ? IMAGE_UINT8 : type;
}

static bool start_format(image_writer *writer, const char *path, const image_info *given)
{
    image_info *info = &writer->info;
    *info = *given;
    info->format = image_format_of(path);
    info->stored_type = type_on_disk(info->type, info->format);
    unit_set(info->unit, given->unit);
    unit_set(info->time_unit, given->time_unit);
    if (info->components) { /* which follow the array's axes */
        info->rgb = info->alpha = info->displacement = false;
        info->frame = (image_frame){0};
    }
    info->rgb = info->rgb && info->channels == 3 + info->alpha;
    writer->path = join_or_fail("", 0, path);
    if (!writer->path || !description_check(info) || !format_start(info->format, writer))
        return false;
    list_losses(writer);
    return true;
}

image_writer *image_create(const char *path, const image_info *info)
{
    image_writer *writer = allocate_or_fail(sizeof *writer);
    if (writer && start_format(writer, path, info))
        return writer;
    image_discard(writer);
    failure_in(path);
    return NULL;
}

const char *image_writer_losses(const image_writer *writer)
{
    return writer->losses;
}

uint64_t image_writer_memory(const image_writer *writer)
{
    return writer->memory + writer->header.length + CHUNK_BYTES;
}

static bool write_converted(image_writer *writer, int64_t first, int64_t count, const char *slab)
{
    const image_info *info = &writer->info;
    const int64_t components = larger(info->components, 1);
    const size_t stored_size = image_type_size(info->stored_type);
    if (!writer->chunk)
        writer->chunk = allocate_or_fail(CHUNK_BYTES);
    for (int64_t done = 0, step; writer->chunk && done < count; done += step) {
        step = smaller(count - done, (int64_t)(CHUNK_BYTES / stored_size) / components);
        for (int64_t k = 0; k < components; k++)
            image_convert(writer->chunk + (size_t)(k * step) * stored_size, info->stored_type,
                          slab + (size_t)(k * count + done) * image_type_size(info->type),
                          info->type, (size_t)step);
        if (writer->vectors_in_ras)
            samples_flip_ras(writer->chunk, info->stored_type, first + done, (size_t)step,
                             info->channels);
        if (!writer->encode(writer, first + done, step, writer->chunk))
            return false;
    }
    return writer->chunk != NULL;
}

static bool write_slab(image_writer *writer, int64_t first, int64_t count, const void *slab)
{
    const image_info *info = &writer->info;
    if (first != writer->written || count < 0 || count > image_elements(info) - first)
        return FAILURE("a write of %" PRId64 " elements from %" PRId64 " is not the next one",
                       count, first);
    const bool as_given = info->type == info->stored_type && !writer->vectors_in_ras;
    if (!(as_given ? writer->encode(writer, first, count, slab)
                   : write_converted(writer, first, count, slab)))
        return false;
    writer->written += count;
    return true;
}

bool image_write(image_writer *writer, int64_t first, int64_t count, const void *slab)
{
    return write_slab(writer, first, count, slab) || failure_in(writer->path);
}

static bool finish(image_writer *writer)
{
    if (writer->written != image_elements(&writer->info))
        return FAILURE("only %" PRId64 " of %" PRId64 " elements were written", writer->written,
                       image_elements(&writer->info));
    return writer->finish(writer) && staged_commit(&writer->file, &writer->data_file);
}

bool image_commit(image_writer *writer)
{
    const bool done = finish(writer) || failure_in(writer->path);
    image_discard(writer);
    return done;
}

void image_discard(image_writer *writer)
{
    if (!writer)
        return;
    if (writer->release)
        writer->release(writer->state);
    staged_release(&writer->file);
    staged_release(&writer->data_file);
    free(writer->header.bytes);
    free(writer->chunk);
    free(writer->path);
    free(writer);
}
