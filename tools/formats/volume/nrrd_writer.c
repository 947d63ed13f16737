#include "nrrd.h"
#include "writer.h"

#include <inttypes.h>

/* The axes past the spatial ones get a coordinate each after the world's, as ITK needs. */
typedef struct nrrd_space {
    image_placement placement;
    int spatial, world, dimension;
} nrrd_space;

static nrrd_space choose_space(const image_info *info)
{
    nrrd_space space = {.spatial = (int)smaller(description_spatial_axes(info), 3)};
    /* ITK reads a slice only in a world of two dimensions, so a third is for a tilted one. */
    space.world = space.spatial;
    space.placement = placement_in(info, space.world);
    if ((placement_direction_differs(info, &space.placement) || info->frame.dimensions == 3) &&
        info->ndim - space.spatial + 3 <= IMAGE_MAX_AXES) {
        space.world = 3;
        space.placement = placement_in(info, 3);
    }
    space.dimension = space.world + info->ndim - space.spatial;
    return space;
}

static void draft_vector(header_draft *header, const double *vector, int dimension)
{
    for (int i = 0; i < dimension; i++)
        draft_number(header, i ? "," : " (", vector[i], i == dimension - 1 ? ")" : "");
}

static void draft_frame(image_writer *writer, const nrrd_space *space)
{
    const image_frame *frame = &writer->info.frame;
    if (frame->dimensions != space->world)
        return;
    writer->rare_held |= DETAIL_FRAME;
    draft_text(&writer->header, "\nmeasurement frame:");
    for (int axis = 0; axis < space->dimension; axis++) {
        double vector[IMAGE_MAX_AXES] = {0};
        vector[axis] = 1;
        if (axis < space->world)
            memcpy(vector, frame->axes[axis], (size_t)space->world * sizeof *vector);
        draft_vector(&writer->header, vector, space->dimension);
    }
}

static void draft_geometry(image_writer *writer, bool vector_axis)
{
    const image_info *info = &writer->info;
    header_draft *header = &writer->header;
    const nrrd_space space = choose_space(info);
    writer_store_placement(writer, &space.placement);
    if (space.world == 3 && space.dimension <= 3 + (info->time_axes > 0))
        draft_text(header, "space: left-posterior-superior%s\n", info->time_axes ? "-time" : "");
    else
        draft_text(header, "space dimension: %d\n", space.dimension);

    draft_text(header, "space directions:%s", vector_axis ? " none" : "");
    for (int axis = 0; axis < info->ndim; axis++) {
        const double spacing = info->spacing[info->ndim - 1 - axis];
        double step[IMAGE_MAX_AXES] = {0};
        if (axis >= space.spatial)
            step[space.world + axis - space.spatial] = spacing;
        for (int i = 0; axis < space.spatial && i < space.world; i++)
            step[i] = spacing * space.placement.direction[axis][i];
        draft_vector(header, step, space.dimension);
    }
    double origin[IMAGE_MAX_AXES] = {0};
    memcpy(origin, space.placement.origin, sizeof space.placement.origin);
    if (info->time_axes)
        origin[space.world] = info->time_origin;
    draft_text(header, "\nspace origin:");
    draft_vector(header, origin, space.dimension);
    draft_frame(writer, &space);
    if (*info->unit || *info->time_unit) {
        draft_text(header, "\nspace units:");
        for (int i = 0; i < space.dimension; i++)
            draft_text(header, " \"%s\"", i < space.world ? info->unit : info->time_unit);
    }
    draft_text(header, "\n");
}

static void draft_axes(image_writer *writer, bool vector_axis)
{
    const image_info *info = &writer->info;
    header_draft *header = &writer->header;
    draft_text(header, "sizes:");
    if (vector_axis)
        draft_text(header, " %" PRId64, writer_pixel_values(writer));
    for (int axis = info->ndim - 1; axis >= 0; axis--)
        draft_text(header, " %" PRId64, info->shape[axis]);
    draft_text(header, "\nkinds:");
    if (info->rgb)
        draft_text(header, " RGB%s-color", info->alpha ? "A" : "");
    else if (writer_tensor_rank(writer))
        draft_text(header, " %dD-symmetric-matrix", writer_tensor_rank(writer));
    else if (vector_axis)
        draft_text(header, " %s",
                   info->frame.dimensions && info->frame.kind ? info->frame.kind : "vector");
    for (int axis = info->ndim - 1; axis >= 0; axis--)
        draft_text(header, " %s", axis < info->time_axes ? "time" : "domain");
    draft_text(header, "\n");
}

bool nrrd_start(image_writer *writer)
{
    const image_info *info = &writer->info;
    header_draft *header = &writer->header;
    const bool vector_axis = writer_pixel_values(writer) > 1;
    writer->unheld = info->rgb ? 0 : DETAIL_ALPHA;
    draft_text(header, "NRRD0004\ntype: %s\ndimension: %d\n",
               header_word_for(nrrd_types, (int)info->stored_type), info->ndim + vector_axis);
    draft_axes(writer, vector_axis);
    draft_geometry(writer, vector_axis);
    const bool detached = header_ends_with(writer->path, ".nhdr");
    draft_text(header, "endian: %s\nencoding: raw\n%s", host_is_big_endian() ? "big" : "little",
               detached ? "data file: " : "\n");
    return (!detached || writer_detach(writer)) && array_start(writer, &(array_plan){0});
}
