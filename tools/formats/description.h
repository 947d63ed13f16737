/* Checking and reshaping an image's description: its shape, geometry and units. */
#ifndef FORMATS_DESCRIPTION_H
#define FORMATS_DESCRIPTION_H

#include "image.h"

/* With 8-byte elements and a header, offsets then stay far from overflow. */
#define MAX_ELEMENTS ((int64_t)1 << 56)

/* No axes, one channel, spacing 1. */
image_info description_default(void);

/* Refuses shapes that are empty or beyond the limits, and geometry that is not finite. */
bool description_check(const image_info *info);

/* Sets the axes from a list that has the fastest first. Those past the third are time. */
void description_set_shape(image_info *info, int ndim, const int64_t *sizes);

int description_spatial_axes(const image_info *info);
int64_t description_pixels(const image_info *info);

/* Adds spatial axes of size 1, slower than those there, until there are `spatial_axes`. */
bool description_pad(image_info *info, int spatial_axes);

/* At the origin and along the axes of a world of `dimensions`. */
image_placement placement_identity(int dimensions);

/* Sets the direction of `axis` (0 is x) to that of `step`, and gives the length of `step`. */
double placement_set_direction(image_placement *placement, int axis, const double step[3]);

/* The placement in a world of `dimensions`, with a direction for each of them. Directions that
 * do not fit in that world become its axes. */
image_placement placement_in(const image_info *info, int dimensions);

/* Whether the image's origin, or the directions of its axes, differ from those of `other`. */
bool placement_origin_differs(const image_info *info, const image_placement *other);
bool placement_direction_differs(const image_info *info, const image_placement *other);

/* Gives known units one spelling ("um" for microns), and leaves in others only characters that
 * mean nothing in any header. */
void unit_set(char unit[IMAGE_UNIT_SIZE], const char *text);

/* Converts `*value` from the unit `text` to `unit`, where both are given. */
bool unit_convert(double *value, const char *text, const char *unit);

#endif
