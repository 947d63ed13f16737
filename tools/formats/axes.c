#include "axes.h"

#include "description.h"
#include "io/header.h"

#include <inttypes.h>
#include <stdio.h>

#define NAMES_IN_ORDER "twzyxc"

void axes_add(stored_axes *axes, char name, int64_t size)
{
    axes->axis[axes->count++] = (stored_axis){name, size, false};
}

void axes_add_described(stored_axes *axes, const image_info *info)
{
    for (int axis = 0; axis < info->ndim; axis++) {
        const int from_x = info->ndim - 1 - axis;
        const char *name = axis < info->time_axes ? "t" : &"xyzw"[from_x < 3 ? from_x : 3];
        axes_add(axes, *name, info->shape[axis]);
    }
}

void axes_in_image_order(const stored_axes *axes, int order[MAX_STORED_AXES])
{
    for (const char *name = NAMES_IN_ORDER; *name; name++)
        for (int i = 0; i < axes->count; i++)
            if (axes->axis[i].name == *name)
                *order++ = i;
}

bool axes_describe(const stored_axes *axes, image_info *info)
{
    int order[MAX_STORED_AXES] = {0};
    axes_in_image_order(axes, order);
    info->ndim = info->time_axes = 0;
    info->channels = 1;
    for (int i = 0; i < axes->count; i++) {
        const stored_axis *axis = &axes->axis[order[i]];
        if (axis->name == 'c') {
            if (axis->size > MAX_ELEMENTS / info->channels)
                return FAILURE("the shape is too large: the limit is 2^56 elements");
            info->channels *= axis->size;
        } else if (info->ndim == IMAGE_MAX_AXES) {
            return FAILURE("there are more axes than the limit of %d", IMAGE_MAX_AXES);
        } else {
            info->shape[info->ndim++] = axis->size;
            info->time_axes += axis->name == 't';
        }
    }
    return true;
}

bool image_check_axis_names(const char *names)
{
    bool valid = !names[strspn(names, "tzcyx")] && strpbrk(names, "zyx");
    for (const char *name = "zyx"; *name; name++)
        valid = valid && strchr(names, *name) == strrchr(names, *name);
    return valid || FAILURE("\"%s\" must be letters from t, z, c, y and x, with one to three "
                            "different ones of z, y and x",
                            names);
}

static bool refuse_count(const stored_axes *axes, const char *names)
{
    char list[MAX_STORED_AXES * 32] = "";
    for (int i = 0; i < axes->count; i++)
        (void)snprintf(list + strlen(list), sizeof list - strlen(list), "%s%c = %" PRId64,
                       i ? ", " : "", axes->axis[i].name, axes->axis[i].size);
    return FAILURE("--axis-names %s has %zu letters, and the file stores %d ax%cs: %s", names,
                   strlen(names), axes->count, axes->count == 1 ? 'i' : 'e', list);
}

/* `origins[k]` is where the image's axis k was before, or -1 among the channels. */
static void move_geometry(const image_info *before, const int *origins, image_info *info)
{
    const image_placement world = placement_in(before, 3);
    const int spatial = description_spatial_axes(info);
    int sources[3] = {-1, -1, -1}; /* of the directions, x first */
    bool used[3] = {0};
    bool in_place = info->ndim == before->ndim && info->time_axes == before->time_axes;
    for (int axis = 0; axis < info->ndim; axis++) {
        const int old = origins[axis];
        const bool timed = axis < info->time_axes;
        const bool alike = old >= 0 && timed == (old < before->time_axes);
        const int old_from_x = before->ndim - 1 - old;
        info->spacing[axis] = alike ? before->spacing[old] : 1;
        in_place = in_place && old == axis;
        if (alike && !timed && old_from_x < 3) {
            sources[info->ndim - 1 - axis] = old_from_x;
            used[old_from_x] = true;
        }
    }
    if (!info->time_axes) {
        *info->time_unit = 0;
        info->time_origin = 0;
    }
    if (in_place)
        return;
    info->nifti_forms = (image_nifti_forms){0};
    if (spatial < 2 || sources[0] != 0 || sources[1] != 1)
        info->georeference = NULL;
    if (!info->placement.dimensions)
        return;
    for (int axis = 0; axis < 3; axis++) {
        for (int spare = 0; sources[axis] < 0 && spare < 3; spare++) {
            if (!used[spare])
                sources[axis] = spare;
            used[spare] = true;
        }
        memcpy(info->placement.direction[axis], world.direction[sources[axis]],
               sizeof world.direction[0]);
        if (axis < spatial && sources[axis] >= info->placement.dimensions)
            info->placement.dimensions = sources[axis] + 1;
    }
}

bool axes_rename(stored_axes *axes, image_info *info, const char *names)
{
    if (!image_check_axis_names(names))
        return false;
    if (strlen(names) != (size_t)axes->count)
        return refuse_count(axes, names);
    const image_info before = *info;
    int order[MAX_STORED_AXES] = {0};
    int old_places[MAX_STORED_AXES] = {0};
    bool same_channels = true;
    axes_in_image_order(axes, order);
    for (int i = 0; i < axes->count; i++) {
        old_places[order[i]] = i < before.ndim ? i : -1;
        same_channels = same_channels && (axes->axis[i].name == 'c') == (names[i] == 'c');
        axes->axis[i].name = names[i];
    }
    if (!axes_describe(axes, info))
        return false;
    if (!same_channels) {
        info->rgb = info->alpha = info->displacement = false;
        info->frame = (image_frame){0};
    }
    int origins[MAX_STORED_AXES] = {0};
    axes_in_image_order(axes, order);
    for (int i = 0; i < axes->count; i++)
        origins[i] = old_places[order[i]];
    move_geometry(&before, origins, info);
    return true;
}

void axes_orient(stored_axes *axes, image_info *info, int orientation)
{
    stored_axis *y = NULL;
    stored_axis *x = NULL;
    for (int i = 0; i < axes->count; i++) {
        y = axes->axis[i].name == 'y' ? &axes->axis[i] : y;
        x = axes->axis[i].name == 'x' ? &axes->axis[i] : x;
    }
    if (!y || !x || orientation < 2 || orientation > 8)
        return;
    x->reversed = strchr("2378", '0' + orientation) != NULL;
    y->reversed = strchr("3467", '0' + orientation) != NULL;
    if (orientation < 5)
        return;
    x->name = 'y';
    y->name = 'x';
    const int last = info->ndim - 1;
    const double spacing = info->spacing[last];
    info->spacing[last] = info->spacing[last - 1];
    info->spacing[last - 1] = spacing;
    info->shape[last] = y->size;
    info->shape[last - 1] = x->size;
}
