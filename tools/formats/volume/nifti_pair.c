#include "nifti_pair.h"

#include "reader.h"
#include "writer.h"

#include <ctype.h>
#include <stdlib.h>

static bool has_extension(const char *path, const char *extension)
{
    const size_t length = strlen(path) - (header_ends_with(path, ".gz") ? 3 : 0);
    return length >= 4 && header_starts_with(path + length - 4, extension);
}

bool nifti_pair_is_named(const char *path)
{
    return has_extension(path, ".hdr") || has_extension(path, ".img");
}

/* The other name of the pair, in the same case, in new memory. */
static char *other_name(const char *path, bool gzipped)
{
    static const char *const endings[2][2][2] = {{{".img", ".img.gz"}, {".IMG", ".IMG.GZ"}},
                                                 {{".hdr", ".hdr.gz"}, {".HDR", ".HDR.GZ"}}};
    const size_t stem = strlen(path) - (header_ends_with(path, ".gz") ? 7 : 4);
    const bool upper = isupper((unsigned char)path[stem + 1]);
    return join_or_fail(path, stem, endings[has_extension(path, ".img")][upper][gzipped]);
}

/* The other file of the pair, gzipped or not, in new memory: beside `path`, or else beside the
 * target of that link. Where there is none, the name that it should have. */
static char *find_other(const char *path)
{
    char *target = system_follow_link(path);
    if (!target)
        return NULL;
    const char *real = nifti_pair_is_named(target) ? target : path;
    const bool gzipped = header_ends_with(path, ".gz");
    char *other = NULL;
    for (int i = 0; i <= 4; i++) {
        other = other_name(i < 2 ? path : real, gzipped != (i % 2));
        if (!other || i == 4 || system_exists(other))
            break;
        free(other);
    }
    free(target);
    return other;
}

bool nifti_pair_is_data(const char *path)
{
    char *header = has_extension(path, ".img") ? find_other(path) : NULL;
    const bool paired = header && system_exists(header);
    free(header);
    return paired;
}

bool nifti_pair_open_header(image_reader *reader)
{
    if (!nifti_pair_is_data(reader->path))
        return true;
    char *header = find_other(reader->path);
    system_close(&reader->file);
    const bool opened = header && (system_open(&reader->file, header) || failure_in(header));
    free(header);
    return opened;
}

bool nifti_pair_find_data(image_reader *reader, bool *gzipped)
{
    const char *path = reader->path;
    if (!nifti_pair_is_named(path))
        return FAILURE("this is the header of a NIfTI pair, so its name must end in .hdr");
    data_files *files = &reader->data_files;
    reader->lines.text = has_extension(path, ".img") ? join_or_fail("", 0, path) : find_other(path);
    files->names = (char **)allocate_or_fail(sizeof(char *));
    files->folder = join_or_fail("", 0, "");
    if (!reader->lines.text || !files->names || !files->folder)
        return false;
    files->names[files->count++] = reader->lines.text;
    *gzipped = header_ends_with(reader->lines.text, ".gz");
    return true;
}

/* A link may lead into another pair, whose second file must then be replaced with it. */
static bool check_unshared(const char *path, const char *other)
{
    char *target = system_follow_link(path);
    char *partner = target && nifti_pair_is_named(target) ? find_other(target) : NULL;
    const bool unshared =
        target && (!partner || !system_exists(partner) || system_same_file(partner, other) ||
                   FAILURE("%s leads to the pair of %s, and %s does not", path, partner, other));
    free(partner);
    free(target);
    return unshared;
}

static bool create_both(image_writer *writer, const char *other)
{
    const bool by_data = has_extension(writer->path, ".img");
    const char *header = by_data ? other : writer->path;
    const char *data = by_data ? writer->path : other;
    if (header_ends_with(header, ".gz") || header_ends_with(data, ".gz"))
        return FAILURE("a gzipped pair is read but not written: end the name with .nii.gz");
    if (system_exists(other) && !image_has_data_in(header, data))
        return FAILURE("it would overwrite %s, which belongs to something else", other);
    return check_unshared(header, data) && check_unshared(data, header) &&
           staged_create(&writer->file, header) && staged_create(&writer->data_file, data);
}

bool nifti_pair_create(image_writer *writer)
{
    char *other = find_other(writer->path);
    const bool created = other && create_both(writer, other);
    free(other);
    return created;
}
