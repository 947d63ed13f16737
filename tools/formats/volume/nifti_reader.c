#include "nifti.h"
#include "reader.h"

#include <math.h>

enum { DIM_TIME = 4, DIM_VECTOR = 5, DIM_LAST = 7 };

static bool read_header(source *from, nifti_header *header)
{
    if (!source_read(from, 0, header->bytes, 4))
        return false;
    header->big_endian = header->bytes[0] == 0;
    const uint64_t size = samples_integer(header->bytes, 4, header->big_endian);
    if (size != NIFTI1_BYTES && size != NIFTI2_BYTES)
        return FAILURE("not a NIfTI file: it does not start with the size of a header");
    header->version = size == NIFTI1_BYTES ? 1 : 2;
    if (!source_read(from, 4, header->bytes + 4, (size_t)size - 4))
        return false;

    const nifti_magic *magic = &nifti_magics[header->version - 1];
    if (memcmp(header->bytes + magic->offset, "ni", 2) == 0)
        return FAILURE("NIfTI as a pair of .hdr and .img is not supported: save it as .nii");
    return memcmp(header->bytes + magic->offset, magic->bytes, magic->length) == 0 ||
           FAILURE("the NIfTI magic %s is missing or damaged (Analyze 7.5 is not supported)",
                   magic->bytes);
}

static bool parse_shape(const nifti_header *header, image_info *info)
{
    const double rank = nifti_get(header, NIFTI_DIM, 0);
    if (rank < 1 || rank > DIM_LAST)
        return FAILURE("dim[0] is %.0f, and must be 1 to %d", rank, DIM_LAST);
    int64_t dim[DIM_LAST + 1];
    for (int i = 1; i <= DIM_LAST; i++) {
        const double size = i <= rank ? nifti_get(header, NIFTI_DIM, i) : 1;
        if (size < 1 || size > (double)MAX_ELEMENTS)
            return FAILURE("dim[%d] is %.0f, and must be 1 to 2^56", i, size);
        if (i > DIM_VECTOR && size > 1)
            return FAILURE("a sixth or seventh dimension, as in CIFTI, is not supported");
        dim[i] = (int64_t)size;
    }
    /* Vectors always have the fifth place, so a picture of them has a z and a time of size 1. */
    int ndim = (int)rank;
    if (ndim >= DIM_VECTOR)
        for (ndim = DIM_TIME; ndim > 2 && dim[ndim] == 1;)
            ndim--;
    description_set_shape(info, ndim, dim + 1);
    info->channels = dim[DIM_VECTOR];
    return description_check(info);
}

static bool parse_type(const nifti_header *header, image_reader *reader)
{
    image_info *info = &reader->info;
    const int code = (int)nifti_get(header, NIFTI_DATATYPE, 0);
    if (code == NIFTI_RGB24 || code == NIFTI_RGBA32) {
        if (info->channels > 1)
            return FAILURE("vectors of RGB colours are not supported");
        info->stored_type = IMAGE_UINT8;
        info->rgb = true;
        info->alpha = code == NIFTI_RGBA32;
        info->channels = 3 + info->alpha;
        return true;
    }
    const char *name = header_word_for(nifti_types, code);
    if (!name || !image_type_by_name(name, &info->stored_type))
        return FAILURE("datatype %d (%s) is not supported", code, name ? name : "unknown");
    const double bits = nifti_get(header, NIFTI_BITPIX, 0);
    if (bits != 0 && bits != 8 * (double)image_type_size(info->stored_type))
        return FAILURE("bitpix is %.0f, which does not fit the datatype %s", bits, name);

    const double intercept = nifti_get(header, NIFTI_SCL_INTER, 0);
    reader->slope = nifti_get(header, NIFTI_SCL_SLOPE, 0);
    reader->intercept = isnan(intercept) ? 0 : intercept;
    reader->scaled = fabs(reader->slope) > 0 && (reader->slope != 1 || reader->intercept != 0);
    return !reader->scaled || (isfinite(reader->slope) && isfinite(reader->intercept)) ||
           FAILURE("scl_slope or scl_inter is infinite");
}

/* Both fill the rows of an affine transform to RAS. */
static bool get_sform(const nifti_header *header, double rows[3][4], int spatial)
{
    for (int i = 0; i < 12; i++)
        rows[i / 4][i % 4] = nifti_get(header, NIFTI_SROW, i);
    for (int axis = 0; axis < spatial; axis++)
        if (rows[0][axis] == 0 && rows[1][axis] == 0 && rows[2][axis] == 0)
            return false;
    return true;
}

static void get_qform(const nifti_header *header, double rows[3][4])
{
    const double b = nifti_get(header, NIFTI_QUATERN, 0);
    const double c = nifti_get(header, NIFTI_QUATERN, 1);
    const double d = nifti_get(header, NIFTI_QUATERN, 2);
    /* Near a half turn, what is left of 1 is the rounding of the other three. */
    const double rest = 1 - (b * b + c * c + d * d);
    const double a = rest > 1e-7 ? sqrt(rest) : 0;
    const double z = nifti_get(header, NIFTI_PIXDIM, 0) < 0 ? -1 : 1;
    const double rotation[3][3] = {
        {a * a + b * b - c * c - d * d, 2 * (b * c - a * d), z * 2 * (b * d + a * c)},
        {2 * (b * c + a * d), a * a + c * c - b * b - d * d, z * 2 * (c * d - a * b)},
        {2 * (b * d - a * c), 2 * (c * d + a * b), z * (a * a + d * d - b * b - c * c)},
    };
    for (int i = 0; i < 3; i++) {
        memcpy(rows[i], rotation[i], sizeof rotation[i]);
        rows[i][3] = nifti_get(header, NIFTI_QOFFSET, i);
    }
}

static void parse_placement(const nifti_header *header, image_info *info)
{
    double rows[3][4];
    int space = (int)nifti_get(header, NIFTI_SFORM_CODE, 0);
    if (space <= 0 || !get_sform(header, rows, description_spatial_axes(info))) {
        space = (int)nifti_get(header, NIFTI_QFORM_CODE, 0);
        get_qform(header, rows);
    }
    if (space <= 0)
        return;
    info->placement = (image_placement){.dimensions = 3, .nifti_space = space};
    for (int axis = 0; axis < 3; axis++) {
        double step[3];
        for (int i = 0; i < 3; i++)
            step[i] = nifti_flip(i, rows[i][axis]);
        if (step[0] != 0 || step[1] != 0 || step[2] != 0)
            placement_set_direction(&info->placement, axis, step);
        info->placement.origin[axis] = nifti_flip(axis, rows[axis][3]);
    }
}

static void parse_geometry(const nifti_header *header, image_info *info)
{
    for (int axis = 0; axis < info->ndim; axis++) {
        const double spacing = fabs(nifti_get(header, NIFTI_PIXDIM, info->ndim - axis));
        info->spacing[axis] = spacing > 0 ? spacing : 1;
    }
    const int units = (int)nifti_get(header, NIFTI_XYZT_UNITS, 0);
    const char *unit = header_word_for(nifti_units, units & NIFTI_SPACE_UNIT_BITS);
    const char *time_unit = header_word_for(nifti_units, units & NIFTI_TIME_UNIT_BITS);
    unit_set(info->unit, unit ? unit : "");
    if (info->time_axes) {
        const double time_origin = nifti_get(header, NIFTI_TOFFSET, 0);
        info->time_origin = isfinite(time_origin) ? time_origin : 0;
        unit_set(info->time_unit, time_unit ? time_unit : "");
    }
    parse_placement(header, info);
}

bool nifti_open(image_reader *reader)
{
    image_info *info = &reader->info;
    unsigned char start[2];
    if (!system_read(&reader->file, 0, start, sizeof start))
        return false;
    array_layout layout = {.encoding = memcmp(start, "\x1F\x8B", 2) ? SOURCE_RAW : SOURCE_DEFLATE};
    nifti_header header = {0};
    source *from = source_open(&reader->file, 0, layout.encoding, IMAGE_UINT8, 1);
    const bool read = from && read_header(from, &header);
    source_close(from);
    if (!read || !parse_shape(&header, info) || !parse_type(&header, reader))
        return false;
    parse_geometry(&header, info);

    const double offset = nifti_get(&header, NIFTI_VOX_OFFSET, 0);
    if (!(offset >= 0 && offset <= (double)MAX_ELEMENTS))
        return FAILURE("vox_offset is %g, which is no place in the file", offset);
    /* The standard reads a smaller offset as the end of the header. */
    layout.byte_skip = larger((int64_t)offset, (int64_t)nifti_get(&header, NIFTI_SIZEOF_HDR, 0) +
                                                   NIFTI_EXTENDER_BYTES);
    layout.big_endian = header.big_endian;
    layout.plane = info->rgb ? 1 : description_pixels(info);
    return array_open(reader, &layout);
}
