/* What the pages of a TIFF file are, by the description on its first: z, time or channels. */
#ifndef FORMATS_TIFF_STACK_H
#define FORMATS_TIFF_STACK_H

#include "description.h"
#include "io/header.h"
#include "tiff_page.h"

#define TIFF_MAX_PLANES ((int64_t)1 << 24)

typedef struct tiff_stack {
    /* From the file. */
    tiff_format format;
    int64_t pages;
    double pixel_size[2]; /* x and y, by the resolution tags; 0 where there is none */
    bool in_inches;

    /* From the description. Planes are numbered in the order of the file. */
    int64_t planes, channels;
    int64_t strides[IMAGE_MAX_AXES], channel_stride; /* in planes */
    int32_t *page_of_plane;                          /* or NULL, if they are the same */
    bool palette_is_for_display;
} tiff_stack;

/* Fills in the stack, and the axes and geometry of `info`. Changes the description's text. */
bool tiff_stack_parse(tiff_stack *stack, char *description, image_info *info);

/* Sets the axes from a letter and a size for each axis of pages, the fastest first: Z, C, and
 * anything else for time. Axes of size 1 are left out. */
bool tiff_stack_arrange(tiff_stack *stack, const char *letters, const int64_t *sizes,
                        image_info *info);

/* Sets the spacing of spatial axis `axis` (0 is x) to `size` of `unit`, if it is there and the
 * size is known. */
bool tiff_stack_set_spacing(image_info *info, int axis, double size, const char *unit);

bool tiff_ome_parse(tiff_stack *stack, const char *xml, image_info *info);

#endif
