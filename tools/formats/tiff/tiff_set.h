/* The pages of a TIFF file, and of the other files of its set, in one list. */
#ifndef FORMATS_TIFF_SET_H
#define FORMATS_TIFF_SET_H

#include "tiff_page.h"
#include "tiff_tags.h"

#define TIFF_MAX_PLANES ((int64_t)1 << 24)
#define TIFF_MAX_FORMATS 4096

typedef struct tiff_set {
    const system_file *first_file; /* open, for all lanes to share; or NULL */
    system_names paths;
    tiff_page *pages;
    int64_t page_count;
    tiff_format *formats;  /* each different one */
    uint64_t *lane_memory; /* for each format, the most that a page of it needs */
    int format_count;
    tiff_lane lane; /* for looking at directories */
} tiff_set;

/* Checks the pages of a file, and adds them to the end of the list. */
bool tiff_set_add_file(tiff_set *set, const char *path);

/* Makes that file the lane's own. */
bool tiff_set_visit(const tiff_set *set, tiff_lane *lane, uint32_t file);

/* They are valid until the next call on the set. Free their entries whatever the outcome. */
bool tiff_set_load_tags(tiff_set *set, int64_t page, tiff_tags *tags);

void tiff_set_free(tiff_set *set);

#endif
