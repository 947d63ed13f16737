/* What OME's XML says about pixels. */
#ifndef FORMATS_TIFF_OME_XML_H
#define FORMATS_TIFF_OME_XML_H

#include "image.h"

enum { OME_Z, OME_C, OME_T, OME_X, OME_Y, OME_AXES };
#define OME_LETTERS "ZCTXY"
#define OME_UUID_SIZE 48

/* A TiffData element, which puts a run of planes on a run of pages. */
typedef struct ome_run {
    int64_t image;
    int64_t first[3];    /* by OME_Z, OME_C and OME_T */
    int64_t page, count; /* the second is -1 for as many as there are */
    char *file;          /* or NULL */
    char uuid[OME_UUID_SIZE];
} ome_run;

typedef struct ome_image {
    char order[8];
    int64_t size[OME_AXES]; /* 0 where it is not given */
    double step[OME_AXES];  /* the same */
    char unit[OME_AXES][IMAGE_UNIT_SIZE];
    int64_t first_run, run_count;
} ome_image;

typedef struct ome_document {
    char uuid[OME_UUID_SIZE];
    char *metadata_file; /* where it only names the file with the real description */
    ome_image *images;
    ome_run *runs;
    int64_t image_count, run_count;
    char damage[96]; /* why only the start of the XML was read, or "" */
} ome_document;

/* Changes `xml`. Free the document whatever the outcome. */
bool ome_xml_parse(char *xml, ome_document *document);
void ome_xml_free(ome_document *document);

#endif
