/* The operator of `correlate`, from the weights that --kernel names. */
#ifndef CLI_KERNEL_H
#define CLI_KERNEL_H

#include "commands.h"

#include <stencl/operator.h>

/* For arrays of `ndim` axes, of which `options` filters `rank`. */
outcome kernel_create_operator(const task *job, int ndim, int rank, const stencl_options *options,
                               stencl_operator **op);

#endif
