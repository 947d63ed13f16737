/* One image among the pages: which of them are its planes, and what its axes are. */
#ifndef FORMATS_TIFF_STACK_H
#define FORMATS_TIFF_STACK_H

#include "reader.h"
#include "tiff_set.h"

typedef struct tiff_stack {
    image_reader *reader;
    tiff_set set;

    /* The pages of the planes, in the order of the stored axes. Where there are more planes than
     * pages, there is one page, and the other planes follow its pixels. */
    int32_t *pages;
    int64_t page_count, planes;
    tiff_format format;
    bool samples_are_channels; /* and there are no others */
    bool has_spacing;          /* from the description */
} tiff_stack;

bool tiff_stack_add_page(tiff_stack *stack, int64_t page);

/* Takes the format of the pages that were added, which must be the same for all. */
bool tiff_stack_settle_format(tiff_stack *stack);

/* Sets the axes from a name of stored_axis and a size for each axis of pages, the slowest first.
 * Those of size 1 are left out. */
bool tiff_stack_arrange(tiff_stack *stack, const char *names, const int64_t *sizes);

/* Sets the spacing of spatial axis `axis` (0 is x) to `size` of `unit`, if it is there and the
 * size is known. */
bool tiff_stack_set_spacing(tiff_stack *stack, int axis, double size, const char *unit);

/* Sets how many images there are, and says so where the first is read for want of a choice. */
bool tiff_stack_count_series(tiff_stack *stack, int64_t count, int64_t taken);

/* The size of a pixel along x and y by the first page's resolution, 0 if unknown; and its unit. */
bool tiff_stack_resolution(tiff_stack *stack, double sizes[2], uint32_t *unit);

/* Each of these chooses the pages and arranges them, by one kind of description. */
bool tiff_series_open(tiff_stack *stack); /* tifffile's, or none */
bool tiff_imagej_open(tiff_stack *stack, char *description);
bool tiff_ome_open(tiff_stack *stack, char *xml);
bool tiff_ome_open_companion(tiff_stack *stack);

#endif
