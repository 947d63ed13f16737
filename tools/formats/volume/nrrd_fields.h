/* The lines of a NRRD header, and those of them that say how the data is stored. */
#ifndef FORMATS_VOLUME_NRRD_FIELDS_H
#define FORMATS_VOLUME_NRRD_FIELDS_H

#include "reader.h"

enum {
    DIMENSION,
    TYPE,
    SIZES,
    ENCODING,
    ENDIAN,
    KINDS,
    SPACINGS,
    UNITS,
    MINS,
    MAXS,
    CENTERS,
    SPACE,
    SPACE_DIMENSION,
    DIRECTIONS,
    ORIGIN,
    SPACE_UNITS,
    FRAME,
    LINE_SKIP,
    BYTE_SKIP,
    DATA_FILE,
    KEY_COUNT
};

extern const header_word nrrd_keys[];

/* Fills `values`, which then point into the reader's lines, and the reader's data files. */
bool nrrd_read_fields(image_reader *reader, char **values);

bool nrrd_parse_storage(char **values, image_info *info, array_layout *layout);

#endif
