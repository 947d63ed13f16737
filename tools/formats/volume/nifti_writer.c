#include "nifti.h"
#include "nifti_pair.h"
#include "writer.h"

#include <math.h>

enum { SPACE_SCANNER = 1 };

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Stores the quaternion of the rotation whose columns are `m[0]` to `m[2]`, if it is one. */
static bool set_quaternion(nifti_header *header, double m[3][3])
{
    if (fabs(dot(m[0], m[1])) + fabs(dot(m[0], m[2])) + fabs(dot(m[1], m[2])) > 1e-4)
        return false;
    const double normal[3] = {m[0][1] * m[1][2] - m[0][2] * m[1][1],
                              m[0][2] * m[1][0] - m[0][0] * m[1][2],
                              m[0][0] * m[1][1] - m[0][1] * m[1][0]};
    nifti_set(header, NIFTI_PIXDIM, 0, dot(normal, m[2]) < 0 ? -1 : 1);
    memcpy(m[2], normal, sizeof normal);

    /* Row k is 4 q[k] times the quaternion q, and the longest loses least to rounding. */
    const double rows[4][4] = {
        {1 + m[0][0] + m[1][1] + m[2][2], m[1][2] - m[2][1], m[2][0] - m[0][2], m[0][1] - m[1][0]},
        {m[1][2] - m[2][1], 1 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0], m[2][0] + m[0][2]},
        {m[2][0] - m[0][2], m[0][1] + m[1][0], 1 - m[0][0] + m[1][1] - m[2][2], m[1][2] + m[2][1]},
        {m[0][1] - m[1][0], m[2][0] + m[0][2], m[1][2] + m[2][1], 1 - m[0][0] - m[1][1] + m[2][2]},
    };
    int best = 0;
    for (int k = 1; k < 4; k++)
        if (rows[k][k] > rows[best][best])
            best = k;
    const double *q = rows[best];
    const double length = sqrt(q[0] * q[0] + dot(q + 1, q + 1));
    for (int i = 0; i < 3; i++)
        nifti_set(header, NIFTI_QUATERN, i, (q[0] < 0 ? -q[i + 1] : q[i + 1]) / length);
    return true;
}

static void set_placement(nifti_header *header, const image_info *info)
{
    const image_placement placement = placement_in(info, 3);
    double columns[3][3];
    for (int i = 0; i < 3; i++) {
        for (int axis = 0; axis < 3; axis++) {
            columns[axis][i] = nifti_flip(i, placement.direction[axis][i]);
            nifti_set(header, NIFTI_SROW, 4 * i + axis,
                      columns[axis][i] * nifti_get(header, NIFTI_PIXDIM, 1 + axis));
        }
        nifti_set(header, NIFTI_SROW, 4 * i + 3, nifti_flip(i, placement.origin[i]));
        nifti_set(header, NIFTI_QOFFSET, i, nifti_flip(i, placement.origin[i]));
    }
    const int space = placement.nifti_space ? placement.nifti_space : SPACE_SCANNER;
    nifti_set(header, NIFTI_SFORM_CODE, 0, space);
    nifti_set(header, NIFTI_QFORM_CODE, 0, set_quaternion(header, columns) ? space : 0);
}

/* The input's own transforms. A spacing that was changed since goes into both. */
static void keep_forms(nifti_header *header, const image_info *info)
{
    const image_nifti_forms *forms = &info->nifti_forms;
    nifti_set(header, NIFTI_QFORM_CODE, 0, forms->qform_code);
    nifti_set(header, NIFTI_SFORM_CODE, 0, forms->sform_code);
    nifti_set(header, NIFTI_PIXDIM, 0, forms->pixdim[0]);
    for (int axis = 0; axis < 3; axis++) {
        const bool spatial = axis < description_spatial_axes(info);
        const double before = forms->pixdim[1 + axis];
        const double spacing = spatial ? info->spacing[info->ndim - 1 - axis] : before;
        const double length =
            hypot(hypot(forms->rows[0][axis], forms->rows[1][axis]), forms->rows[2][axis]);
        const double stretch = spacing != before && length > 0 ? spacing / length : 1;
        nifti_set(header, NIFTI_PIXDIM, 1 + axis, spacing);
        nifti_set(header, NIFTI_QUATERN, axis, forms->quaternion[axis]);
        nifti_set(header, NIFTI_QOFFSET, axis, forms->offset[axis]);
        for (int i = 0; i < 3; i++)
            nifti_set(header, NIFTI_SROW, 4 * i + axis, forms->rows[i][axis] * stretch);
        nifti_set(header, NIFTI_SROW, 4 * axis + 3, forms->rows[axis][3]);
    }
}

/* NIfTI-2 is for sizes and numbers that NIfTI-1, which more programs read, cannot hold. */
static int choose_version(const image_info *info, int64_t vector_size)
{
    bool fits = vector_size <= INT16_MAX;
    for (int axis = 0; axis < info->ndim; axis++)
        fits = fits && info->shape[axis] <= INT16_MAX && info->spacing[axis] > 1e-30 &&
               info->spacing[axis] < 1e30;
    for (int i = 0; i < 3; i++)
        fits = fits && fabs(info->placement.origin[i]) < 1e30;
    for (int i = 0; i < 12; i++)
        fits = fits && !(fabs(info->nifti_forms.rows[i / 4][i % 4]) > 1e30);
    return fits ? 1 : 2;
}

static void set_array(nifti_header *header, const image_info *info, int64_t vector_size)
{
    nifti_set(header, NIFTI_DIM, 0, vector_size > 1 ? 5 : info->ndim);
    nifti_set(header, NIFTI_PIXDIM, 0, 1);
    for (int i = 1; i <= 7; i++) {
        const int axis = info->ndim - i;
        nifti_set(header, NIFTI_DIM, i, axis >= 0 ? (double)info->shape[axis] : 1);
        nifti_set(header, NIFTI_PIXDIM, i, axis >= 0 ? info->spacing[axis] : 1);
    }
    nifti_set(header, NIFTI_DIM, 5, (double)vector_size);
    nifti_set(header, NIFTI_INTENT_CODE, 0, vector_size > 1 ? NIFTI_INTENT_VECTOR : 0);
    nifti_set(header, NIFTI_SCL_SLOPE, 0, 1);

    int code = header_meaning(nifti_types, image_type_name(info->stored_type), 0);
    size_t bytes = image_type_size(info->stored_type);
    if (vector_size < info->channels) {
        code = info->alpha ? NIFTI_RGBA32 : NIFTI_RGB24;
        bytes = (size_t)info->channels;
    }
    nifti_set(header, NIFTI_DATATYPE, 0, code);
    nifti_set(header, NIFTI_BITPIX, 0, 8 * (double)bytes);
}

bool nifti_start(image_writer *writer)
{
    image_info *info = &writer->info;
    if (info->time_axes && !description_pad(info, 3))
        return false;
    if (info->ndim > 4)
        return FAILURE("NIfTI holds three axes of space and one of time, not %d axes", info->ndim);
    const bool colours = info->rgb && info->stored_type == IMAGE_UINT8;
    const int64_t vector_size = colours ? 1 : writer_pixel_values(writer);

    nifti_header header = {choose_version(info, vector_size),
                           host_is_big_endian(),
                           nifti_pair_is_named(writer->path),
                           {0}};
    const int size = header.version == 1 ? NIFTI1_BYTES : NIFTI2_BYTES;
    nifti_set(&header, NIFTI_SIZEOF_HDR, 0, size);
    nifti_set(&header, NIFTI_VOX_OFFSET, 0, header.paired ? 0 : size + NIFTI_EXTENDER_BYTES);
    const nifti_magic *magic = &nifti_magics[header.version - 1];
    memcpy(header.bytes + magic->offset, header.paired ? magic->of_a_pair : magic->bytes,
           magic->length);
    set_array(&header, info, vector_size);
    writer->vectors_in_ras =
        info->displacement && vector_size > 1 && samples_kind(info->stored_type) == 'f';
    if (writer->vectors_in_ras)
        nifti_set(&header, NIFTI_INTENT_CODE, 0, NIFTI_INTENT_DISPLACEMENT);
    if (writer_tensor_rank(writer)) {
        nifti_set(&header, NIFTI_INTENT_CODE, 0, NIFTI_INTENT_SYMMETRIC_MATRIX);
        nifti_set(&header, NIFTI_INTENT_P1, 0, writer_tensor_rank(writer));
    }
    writer->rare_held = DETAIL_QFORM;
    if (info->nifti_forms.given)
        keep_forms(&header, info);
    else if (info->placement.dimensions)
        set_placement(&header, info);

    const int unit = header_meaning(nifti_units, info->unit, 0) & NIFTI_SPACE_UNIT_BITS;
    const int time_unit = header_meaning(nifti_units, info->time_unit, 0) & NIFTI_TIME_UNIT_BITS;
    nifti_set(&header, NIFTI_XYZT_UNITS, 0, unit | time_unit);
    nifti_set(&header, NIFTI_TOFFSET, 0, info->time_origin);
    writer->unheld = (unit ? 0U : DETAIL_UNIT) | (time_unit ? 0U : DETAIL_TIME_UNIT) |
                     (colours ? 0U : DETAIL_ALPHA);

    draft_bytes(&writer->header, header.bytes, (size_t)size + NIFTI_EXTENDER_BYTES);
    if (header.paired && !nifti_pair_create(writer))
        return false;
    return array_start(writer, &(array_plan){.plane = colours ? 1 : description_pixels(info),
                                             .gzip = header_ends_with(writer->path, ".gz")});
}
