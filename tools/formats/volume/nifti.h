/* NIfTI-1 and NIfTI-2: a binary header whose world is RAS, then the array, with x fastest and
 * vectors slowest. */
#ifndef FORMATS_NIFTI_H
#define FORMATS_NIFTI_H

#include "image.h"
#include "io/header.h"

enum {
    NIFTI1_BYTES = 348,
    NIFTI2_BYTES = 540,
    NIFTI_EXTENDER_BYTES = 4,
    NIFTI_INTENT_SYMMETRIC_MATRIX = 1005,
    NIFTI_INTENT_DISPLACEMENT = 1006,
    NIFTI_INTENT_VECTOR = 1007,
    NIFTI_RGB24 = 128,
    NIFTI_RGBA32 = 2304,
    NIFTI_SPACE_UNIT_BITS = 0x07,
    NIFTI_TIME_UNIT_BITS = 0x38,
};

typedef enum nifti_field {
    NIFTI_SIZEOF_HDR,
    NIFTI_DIM,
    NIFTI_INTENT_P1,
    NIFTI_INTENT_CODE,
    NIFTI_DATATYPE,
    NIFTI_BITPIX,
    NIFTI_PIXDIM,
    NIFTI_VOX_OFFSET,
    NIFTI_SCL_SLOPE,
    NIFTI_SCL_INTER,
    NIFTI_XYZT_UNITS,
    NIFTI_TOFFSET,
    NIFTI_QFORM_CODE,
    NIFTI_SFORM_CODE,
    NIFTI_QUATERN,
    NIFTI_QOFFSET,
    NIFTI_SROW,
} nifti_field;

typedef struct nifti_header {
    int version;
    bool big_endian;
    bool paired; /* the data is in a file of its own */
    unsigned char bytes[NIFTI2_BYTES + NIFTI_EXTENDER_BYTES];
} nifti_header;

/* Element `index` of a field, wherever and however this version stores it. */
double nifti_get(const nifti_header *header, nifti_field field, int index);
void nifti_set(nifti_header *header, nifti_field field, int index, double value);

typedef struct nifti_magic {
    size_t offset, length;
    const char *bytes, *of_a_pair;
} nifti_magic;

extern const nifti_magic nifti_magics[2]; /* of the two versions */

/* The codes of the types, by NumPy's names, and of the units. */
extern const header_word nifti_types[];
extern const header_word nifti_units[];

/* Turns coordinate `i` from RAS to LPS, or back. */
static inline double nifti_flip(int i, double value)
{
    return (i < 2 ? -value : value) + 0.0;
}

#endif
