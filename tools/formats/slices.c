/* Many files read as the slices of one volume. */
#include "foreign.h"
#include "reader.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct slices {
    system_names paths;
    image_request request;
    image_reader *first; /* which owns what the description points to */
    image_reader *current;
    size_t current_index;
    int64_t slice_elements;
} slices;

/* Runs of digits compare as numbers, so that s2 comes before s10. */
static int compare_naturally(const void *one, const void *other)
{
    const char *a = *(char *const *)one;
    const char *b = *(char *const *)other;
    while (*a || *b) {
        if (!isdigit((unsigned char)*a) || !isdigit((unsigned char)*b)) {
            const int order = tolower((unsigned char)*a++) - tolower((unsigned char)*b++);
            if (order)
                return order;
            continue;
        }
        a += strspn(a, "0");
        b += strspn(b, "0");
        const size_t a_digits = strspn(a, "0123456789");
        const size_t b_digits = strspn(b, "0123456789");
        const int order = a_digits == b_digits  ? memcmp(a, b, a_digits)
                          : a_digits < b_digits ? -1
                                                : 1;
        if (order)
            return order;
        a += a_digits;
        b += b_digits;
    }
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static bool is_data_of_a_header(const char *path)
{
    static const char *const extensions[] = {".raw", ".raw.gz", ".zraw", ".img", ".img.gz"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (header_ends_with(path, extensions[i]))
            return true;
    return false;
}

static bool is_named_as_image(const char *path, const image_request *request)
{
    if (request->raw)
        return is_data_of_a_header(path);
    return image_format_of(path) != IMAGE_FORMAT_UNKNOWN && !is_data_of_a_header(path);
}

/* Scanners leave logs among their slices. Where no name tells, every file is taken for one. */
static bool list_folder(image_reader *reader, const char *folder, system_names *paths)
{
    if (!foreign_check_folder(folder) || !system_list_files(folder, paths))
        return false;
    if (!paths->count)
        return FAILURE("the folder has no files");
    size_t images = 0;
    for (size_t i = 0; i < paths->count; i++) {
        char *path = paths->names[i];
        if (is_named_as_image(path, &reader->request)) {
            paths->names[i] = paths->names[images];
            paths->names[images++] = path;
        }
    }
    bool noted = false;
    while (images && paths->count > images) {
        char *path = paths->names[--paths->count];
        if (!noted && !is_data_of_a_header(path)) {
            reader_note(reader, "left out what is not named as an image, such as %s", path);
            noted = true;
        }
        free(path);
    }
    return true;
}

static bool is_slice(const image_info *info)
{
    return !info->time_axes && (info->ndim == 2 || (info->ndim == 3 && info->shape[0] == 1));
}

static bool same_size(const image_info *a, const image_info *b)
{
    return a->shape[a->ndim - 1] == b->shape[b->ndim - 1] &&
           a->shape[a->ndim - 2] == b->shape[b->ndim - 2] && a->channels == b->channels;
}

static bool check_slice(const image_reader *slice, const image_reader *first)
{
    const image_info *own = &slice->info;
    const image_info *model = &first->info;
    if (!is_slice(own))
        return FAILURE("%s is not one slice: it has %d axes, of which the first has size %" PRId64,
                       slice->path, own->ndim, own->shape[0]);
    return (same_size(own, model) && own->stored_type == model->stored_type) ||
           FAILURE("the slice %s is %" PRId64 " x %" PRId64 " with %" PRId64
                   " %s a pixel, and %s is %" PRId64 " x %" PRId64 " with %" PRId64 " %s",
                   slice->path, own->shape[own->ndim - 2], own->shape[own->ndim - 1], own->channels,
                   image_type_name(own->stored_type), first->path, model->shape[model->ndim - 2],
                   model->shape[model->ndim - 1], model->channels,
                   image_type_name(model->stored_type));
}

static bool turn_to(slices *stack, size_t index)
{
    if (stack->current && stack->current_index == index)
        return true;
    image_close(stack->current);
    stack->current_index = index;
    stack->current = image_open(stack->paths.names[index], &stack->request);
    if (stack->current && !check_slice(stack->current, stack->first)) {
        image_close(stack->current);
        stack->current = NULL;
    }
    return stack->current != NULL;
}

static bool decode(image_reader *reader, int64_t first, int64_t count, void *to)
{
    slices *stack = reader->state;
    const image_type type = reader->info.stored_type;
    for (int64_t done = 0, step; done < count; done += step) {
        const int64_t start = (first + done) % stack->slice_elements;
        step = smaller(count - done, stack->slice_elements - start);
        if (!turn_to(stack, (size_t)((first + done) / stack->slice_elements)))
            return false;
        image_read_as(stack->current, type);
        if (!image_read(stack->current, start, step,
                        (char *)to + (size_t)done * image_type_size(type)))
            return false;
    }
    return true;
}

static void release(void *state)
{
    slices *stack = state;
    image_close(stack->first);
    image_close(stack->current);
    system_free_names(&stack->paths);
    free(stack);
}

/* What the headers of all slices add to that of the first. */
typedef struct survey {
    double step[3], last_origin[3]; /* the step is from the first slice to the second */
    const char *uneven, *other_spacing;
    bool has_notes;
    uint64_t memory;
} survey;

static bool nearly(double a, double b, double scale)
{
    return fabs(a - b) <= 1e-2 * scale;
}

static void survey_slice(image_reader *reader, size_t index, survey *found)
{
    const slices *stack = reader->state;
    const image_info *own = &stack->current->info;
    const image_info *model = &stack->first->info;
    const char *path = stack->paths.names[index];
    const double length = hypot(hypot(found->step[0], found->step[1]), found->step[2]);
    for (int i = 0; i < 3; i++) {
        const double step = own->placement.origin[i] - found->last_origin[i];
        if (index == 1)
            found->step[i] = step;
        if (index > 1 && !found->uneven && !nearly(step, found->step[i], length))
            found->uneven = path;
        found->last_origin[i] = own->placement.origin[i];
    }
    for (int from_x = 1; from_x <= 2 && !found->other_spacing; from_x++) {
        const double spacing = model->spacing[model->ndim - from_x];
        if (!nearly(own->spacing[own->ndim - from_x], spacing, spacing))
            found->other_spacing = path;
    }
    if (own->type != own->stored_type) /* it is scaled */
        reader->info.stored_type = own->type;
    if (image_reader_memory(stack->current) > found->memory)
        found->memory = image_reader_memory(stack->current);
    if (!found->has_notes)
        for (const char *note; (note = image_next_note(stack->current)); found->has_notes = true)
            reader_note(reader, "%s", note);
}

static void place_slices(image_reader *reader, const survey *found, bool has_thickness)
{
    image_info *info = &reader->info;
    const double *step = found->step;
    if (found->other_spacing)
        reader_note(reader, "%s has another spacing than the first slice, whose own is used",
                    found->other_spacing);
    if (found->uneven)
        reader_note(reader,
                    "the slices lie unevenly from %s on, and are taken to lie as the first two do",
                    found->uneven);
    if (info->placement.dimensions && (step[0] != 0 || step[1] != 0 || step[2] != 0) &&
        has_thickness)
        info->spacing[0] = placement_set_direction(&info->placement, 2, step);
    else if (!has_thickness && (*info->unit || info->spacing[2] != 1))
        reader_note(reader, "the slices do not say how far apart they are: 1 is used, unless "
                            "--spacing gives z, y and x");
}

static bool open_slices(image_reader *reader, slices *stack)
{
    qsort((void *)stack->paths.names, stack->paths.count, sizeof(char *), compare_naturally);
    stack->request = reader->request;
    stack->request.alone = true;
    stack->first = image_open(stack->paths.names[0], &stack->request);
    if (!stack->first)
        return false;
    image_info *info = &reader->info;
    *info = stack->first->info;
    info->nifti_forms = (image_nifti_forms){0};
    stack->slice_elements = image_elements(info);
    survey found = {0};
    for (size_t index = 0; index < stack->paths.count; index++) {
        if (!turn_to(stack, index))
            return false;
        survey_slice(reader, index, &found);
    }
    const bool has_thickness = info->ndim == 3 || info->placement.dimensions == 3;
    if (!description_pad(info, 3))
        return false;
    info->shape[0] = (int64_t)stack->paths.count;
    place_slices(reader, &found, has_thickness);
    reader->memory = 2 * found.memory;
    for (size_t index = 0; index < stack->paths.count; index++)
        reader->memory += strlen(stack->paths.names[index]) + 4 * sizeof(char *);
    return true;
}

bool slices_open(image_reader *reader, char *const *paths, int count)
{
    slices *stack = allocate_or_fail(sizeof *stack);
    if (!stack)
        return false;
    reader->state = stack;
    reader->decode = decode;
    reader->release = release;
    if (count == 1 && system_is_folder(paths[0]))
        return list_folder(reader, paths[0], &stack->paths) && open_slices(reader, stack);
    for (int i = 0; i < count; i++)
        if (!system_add_name(&stack->paths, join_or_fail("", 0, paths[i])))
            return false;
    return open_slices(reader, stack);
}

bool image_could_be_slice(const image_reader *stack, const char *path)
{
    const slices *parts = stack->state;
    image_reader *other = image_open(path, &parts->request);
    const bool alike = other && is_slice(&other->info) && same_size(&other->info, &stack->info);
    image_close(other);
    return alike;
}
