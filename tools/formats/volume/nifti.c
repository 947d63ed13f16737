#include "nifti.h"

#include "samples.h"

static const struct place {
    size_t offset;
    image_type type;
} places[][2] = {
    [NIFTI_SIZEOF_HDR] = {{0, IMAGE_INT32}, {0, IMAGE_INT32}},
    [NIFTI_DIM] = {{40, IMAGE_INT16}, {16, IMAGE_INT64}},
    [NIFTI_INTENT_P1] = {{56, IMAGE_FLOAT32}, {80, IMAGE_FLOAT64}},
    [NIFTI_INTENT_CODE] = {{68, IMAGE_INT16}, {504, IMAGE_INT32}},
    [NIFTI_DATATYPE] = {{70, IMAGE_INT16}, {12, IMAGE_INT16}},
    [NIFTI_BITPIX] = {{72, IMAGE_INT16}, {14, IMAGE_INT16}},
    [NIFTI_PIXDIM] = {{76, IMAGE_FLOAT32}, {104, IMAGE_FLOAT64}},
    [NIFTI_VOX_OFFSET] = {{108, IMAGE_FLOAT32}, {168, IMAGE_INT64}},
    [NIFTI_SCL_SLOPE] = {{112, IMAGE_FLOAT32}, {176, IMAGE_FLOAT64}},
    [NIFTI_SCL_INTER] = {{116, IMAGE_FLOAT32}, {184, IMAGE_FLOAT64}},
    [NIFTI_XYZT_UNITS] = {{123, IMAGE_UINT8}, {500, IMAGE_INT32}},
    [NIFTI_TOFFSET] = {{136, IMAGE_FLOAT32}, {216, IMAGE_FLOAT64}},
    [NIFTI_QFORM_CODE] = {{252, IMAGE_INT16}, {344, IMAGE_INT32}},
    [NIFTI_SFORM_CODE] = {{254, IMAGE_INT16}, {348, IMAGE_INT32}},
    [NIFTI_QUATERN] = {{256, IMAGE_FLOAT32}, {352, IMAGE_FLOAT64}},
    [NIFTI_QOFFSET] = {{268, IMAGE_FLOAT32}, {376, IMAGE_FLOAT64}},
    [NIFTI_SROW] = {{280, IMAGE_FLOAT32}, {400, IMAGE_FLOAT64}},
};

const nifti_magic nifti_magics[] = {{344, 4, "n+1", "ni1"},
                                    {4, 8, "n+2\0\r\n\032\n", "ni2\0\r\n\032\n"}};

const header_word nifti_types[] = {
    {"uint8", 2},       {"int16", 4},         {"int32", 8},         {"float32", 16},
    {"float64", 64},    {"int8", 256},        {"uint16", 512},      {"uint32", 768},
    {"int64", 1024},    {"uint64", 1280},     {"binary", 1},        {"complex64", 32},
    {"float128", 1536}, {"complex128", 1792}, {"complex256", 2048}, {NULL, 0},
};

const header_word nifti_units[] = {
    {"m", 1},   {"mm", 2},  {"um", 3},   {"s", 8},      {"ms", 16},
    {"us", 24}, {"Hz", 32}, {"ppm", 40}, {"rad/s", 48}, {NULL, 0},
};

double nifti_get(const nifti_header *header, nifti_field field, int index)
{
    const struct place *place = &places[field][header->version - 1];
    const size_t size = image_type_size(place->type);
    unsigned char bytes[sizeof(double)];
    memcpy(bytes, header->bytes + place->offset + (size_t)index * size, size);
    samples_to_host(bytes, 1, size, header->big_endian);
    double value;
    image_convert(&value, IMAGE_FLOAT64, bytes, place->type, 1);
    return value;
}

void nifti_set(nifti_header *header, nifti_field field, int index, double value)
{
    const struct place *place = &places[field][header->version - 1];
    image_convert(header->bytes + place->offset + (size_t)index * image_type_size(place->type),
                  place->type, &value, IMAGE_FLOAT64, 1);
}
