/* NIfTI and Analyze as two files: the header in .hdr, and the data in .img. */
#ifndef FORMATS_VOLUME_NIFTI_PAIR_H
#define FORMATS_VOLUME_NIFTI_PAIR_H

#include "image.h"

bool nifti_pair_is_named(const char *path); /* as either of the two */
bool nifti_pair_is_data(const char *path);  /* named .img, and a .hdr belongs to it */

/* Where the reader has the data open, opens the header in its place. */
bool nifti_pair_open_header(image_reader *reader);

/* Makes the .img the reader's one data file. */
bool nifti_pair_find_data(image_reader *reader, bool *gzipped);

/* Creates the writer's two files. */
bool nifti_pair_create(image_writer *writer);

#endif
