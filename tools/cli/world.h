/* --frame: the axes along which a gradient's components are given. */
#ifndef CLI_WORLD_H
#define CLI_WORLD_H

#include "grid.h"

/* Fills in the directions of the filtered axes, as stencl_options has them, if the task asks for
 * the world's axes and the file has any. */
outcome world_settle(const task *job, const image_info *info, grid *axes);

#endif
