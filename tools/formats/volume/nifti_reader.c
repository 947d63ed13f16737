#include "foreign.h"
#include "nifti.h"
#include "nifti_pair.h"
#include "reader.h"

#include <math.h>

enum { DIM_TIME = 4, DIM_VECTOR = 5, DIM_LAST = 7 };

/* Analyze 7.5 has the shape, type and spacing where NIfTI-1 has, and other things elsewhere. */
static void take_as_analyze(image_reader *reader, nifti_header *header)
{
    static const nifti_field absent[] = {NIFTI_INTENT_CODE, NIFTI_XYZT_UNITS, NIFTI_TOFFSET,
                                         NIFTI_QFORM_CODE, NIFTI_SFORM_CODE};
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        nifti_set(header, absent[i], 0, 0);
    header->paired = true;
    reader_note(reader, "Analyze 7.5 does not say which side is left, so it gets no direction");
}

static bool read_header(image_reader *reader, source *from, nifti_header *header)
{
    if (!source_read(from, 0, header->bytes, 4))
        return false;
    header->big_endian = header->bytes[0] == 0;
    const uint64_t size = samples_integer(header->bytes, 4, header->big_endian);
    if (memcmp(header->bytes, "ENVI", 4) == 0)
        return foreign_check_file(header->bytes, "");
    if (size != NIFTI1_BYTES && size != NIFTI2_BYTES)
        return FAILURE(
            "not a NIfTI file: it does not start with the size of a header%s",
            header_ends_with(reader->path, ".img")
                ? ", and no .hdr of NIfTI is beside it (for a file with no header, give --raw)"
                : "");
    header->version = size == NIFTI1_BYTES ? 1 : 2;
    if (!source_read(from, 4, header->bytes + 4, (size_t)size - 4))
        return false;

    const nifti_magic *magic = &nifti_magics[header->version - 1];
    header->paired = memcmp(header->bytes + magic->offset, magic->of_a_pair, magic->length) == 0;
    if (header->paired || memcmp(header->bytes + magic->offset, magic->bytes, magic->length) == 0)
        return true;
    if (header->version > 1 || !nifti_pair_is_named(reader->path))
        return FAILURE("the NIfTI magic %s is missing or damaged", magic->bytes);
    take_as_analyze(reader, header);
    return true;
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
    if (!reader->scaled) {
        reader->slope = 1;
        reader->intercept = 0;
    }
    info->displacement =
        nifti_get(header, NIFTI_INTENT_CODE, 0) == NIFTI_INTENT_DISPLACEMENT && info->channels > 1;
    /* An integer may have no negative in its own type. */
    reader->scaled =
        reader->scaled || (info->displacement && samples_kind(info->stored_type) != 'f');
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

static double column_length(double rows[3][4], int axis)
{
    return hypot(hypot(rows[0][axis], rows[1][axis]), rows[2][axis]);
}

/* By more than their storage in float32 explains, in direction or in origin. */
static bool forms_differ(double sform[3][4], double qform[3][4], const image_info *info)
{
    for (int i = 0; i < 3; i++) {
        if (fabs(sform[i][3] - qform[i][3]) > 1e-2 * info->spacing[info->ndim - 1])
            return true;
        for (int axis = 0; axis < description_spatial_axes(info); axis++)
            if (fabs(sform[i][axis] / column_length(sform, axis) - qform[i][axis]) > 2e-3)
                return true;
    }
    return false;
}

static void keep_forms(const nifti_header *header, image_reader *reader)
{
    image_info *info = &reader->info;
    image_nifti_forms *forms = &info->nifti_forms;
    const int spatial = description_spatial_axes(info);
    *forms = (image_nifti_forms){
        .qform_code = (int)larger((int64_t)nifti_get(header, NIFTI_QFORM_CODE, 0), 0),
        .sform_code = (int)larger((int64_t)nifti_get(header, NIFTI_SFORM_CODE, 0), 0)};
    forms->given = forms->qform_code || forms->sform_code;
    forms->pixdim[0] = nifti_get(header, NIFTI_PIXDIM, 0) < 0 ? -1 : 1;
    for (int i = 0; i < 3; i++) {
        const double size = fabs(nifti_get(header, NIFTI_PIXDIM, 1 + i));
        forms->pixdim[1 + i] = size > 0 && isfinite(size) ? size : 1;
        forms->quaternion[i] = nifti_get(header, NIFTI_QUATERN, i);
        forms->offset[i] = nifti_get(header, NIFTI_QOFFSET, i);
    }
    if (!get_sform(header, forms->rows, spatial) || !forms->sform_code)
        return;
    double qform[3][4];
    get_qform(header, qform);
    forms->differ = forms->qform_code && forms_differ(forms->rows, qform, info);
    for (int axis = 0; axis < spatial; axis++) {
        const double length = column_length(forms->rows, axis);
        const double pixdim = forms->pixdim[1 + axis];
        if (fabs(length / pixdim - 1) > 1e-3) {
            reader_note(reader,
                        "along %c the sform has a spacing of %g, and pixdim has %g; pixdim is used "
                        "unless --spacing is given, and only NIfTI keeps both",
                        "xyz"[axis], length, pixdim);
            return;
        }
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
    if (!nifti_pair_open_header(reader) || !system_read(&reader->file, 0, start, sizeof start))
        return false;
    array_layout layout = {.encoding = memcmp(start, "\x1F\x8B", 2) ? SOURCE_RAW : SOURCE_DEFLATE};
    nifti_header header = {0};
    source *from = source_open(&reader->file, 0, layout.encoding, IMAGE_UINT8);
    const bool read = from && read_header(reader, from, &header);
    source_close(from);
    if (!read || !parse_shape(&header, info) || !parse_type(&header, reader))
        return false;
    parse_geometry(&header, info);
    keep_forms(&header, reader);

    const double offset = nifti_get(&header, NIFTI_VOX_OFFSET, 0);
    if (!(offset >= 0 && offset <= (double)MAX_ELEMENTS))
        return FAILURE("vox_offset is %g, which is no place in the file", offset);
    /* The standard reads a smaller offset as the end of the header. */
    layout.byte_skip = larger((int64_t)offset, (int64_t)nifti_get(&header, NIFTI_SIZEOF_HDR, 0) +
                                                   NIFTI_EXTENDER_BYTES);
    layout.big_endian = header.big_endian;
    if (header.paired) {
        bool gzipped = false;
        if (!nifti_pair_find_data(reader, &gzipped))
            return false;
        layout.encoding = gzipped ? SOURCE_DEFLATE : SOURCE_RAW;
        layout.byte_skip = (int64_t)offset;
    } else if (nifti_pair_is_data(reader->path)) {
        return FAILURE("the .hdr beside it holds data of its own, so they are no pair");
    }
    if (info->channels > 1 && !info->rgb) {
        axes_add(&reader->axes, 'c', info->channels);
        axes_add_described(&reader->axes, info);
    }
    return array_open(reader, &layout);
}
