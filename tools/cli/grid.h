/* The options that have a value for each axis, settled against one image. */
#ifndef CLI_GRID_H
#define CLI_GRID_H

#include "commands.h"

#include <stencl/operator.h>

/* The axes to work on, slowest first. */
typedef struct grid {
    int count;
    int axes[3];
    uint32_t mask;
    double spacing[3];
    double sigmas[3];
    double rhos[3];
    int32_t orders[3];
    stencl_border borders[3];
    bool has_directions; /* see world.h */
    double directions[3 * 3];
} grid;

/* Also puts --spacing into `info`, for the output to keep: its size, as files have no sign. */
outcome grid_settle(const task *job, image_info *info, grid *settled);

/* That alone, for a command that has no --axes. */
outcome grid_apply_spacing(const task *job, image_info *info);

/* The image as the library sees it, with no memory: components, axes, channels. */
outcome grid_array(const task *job, const image_info *info, stencl_array *array);

#endif
