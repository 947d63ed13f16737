/* What a format fills in to be written. */
#ifndef FORMATS_WRITER_H
#define FORMATS_WRITER_H

#include "description.h"
#include "io/header.h"
#include "io/staged.h"
#include "samples.h"

/* What a description says beyond shape and type. */
typedef enum detail {
    DETAIL_SPACING = 1,
    DETAIL_ORIGIN = 2,
    DETAIL_DIRECTION = 4,
    DETAIL_UNIT = 8,
    DETAIL_TIME_STEP = 16,
    DETAIL_TIME_ORIGIN = 32,
    DETAIL_TIME_UNIT = 64,
    DETAIL_ALPHA = 128,
    DETAIL_GEOMETRY = 127,
    /* One format holds each of these. */
    DETAIL_QFORM = 256,
    DETAIL_FRAME = 512,
    DETAIL_GEOREFERENCE = 1024,
    DETAIL_NODATA = 2048,
    DETAIL_RARE = 3840,
} detail;

struct image_writer {
    char *path;
    /* The caller's, with `stored_type` what goes to disk. A format may add axes of size 1. */
    image_info info;

    /* A format's starter sets these. */
    header_draft header;
    staged_file file, data_file; /* the second for a detached header */
    unsigned rare_held;          /* those of DETAIL_RARE that the file has a place for */
    bool vectors_in_ras;
    unsigned unheld; /* the details that the file has no place for */
    uint64_t memory;
    void *state;
    /* Takes a slab in the stored type. */
    bool (*encode)(image_writer *writer, int64_t first, int64_t count, const void *slab);
    bool (*finish)(image_writer *writer);
    void (*release)(void *state); /* also after the starter failed */

    int64_t written;
    char *chunk;
    char losses[256];
};

/* Where a component lies among its channel's, in a format that has them as channels. */
int64_t writer_component_place(const image_writer *writer, int64_t component);

/* 2 or 3 if each pixel is one symmetric tensor, and otherwise 0. */
int writer_tensor_rank(const image_writer *writer);

/* How many values each pixel has on disk: its channels times the components. */
int64_t writer_pixel_values(const image_writer *writer);

/* Notes what is lost by storing `stored` as the placement. */
void writer_store_placement(image_writer *writer, const image_placement *stored);

/* Creates the data file of a detached header, and adds its name and a line end to the header. */
bool writer_detach(image_writer *writer);

/* How the array follows the header, or fills the data file. */
typedef struct array_plan {
    bool leading_components;
    int64_t plane; /* how many pixels of one channel come before the next channel; 0 means 1 */
    bool gzip;
} array_plan;

/* The encoder of all formats that are a header and one array. Writes the header. */
bool array_start(image_writer *writer, const array_plan *plan);

bool raw_start(image_writer *writer);
bool npy_start(image_writer *writer);
bool metaimage_start(image_writer *writer);
bool nrrd_start(image_writer *writer);
bool nifti_start(image_writer *writer);
bool png_file_start(image_writer *writer);
bool tiff_start(image_writer *writer);

#endif
