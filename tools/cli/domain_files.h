/* The files, or numbers, that describe the domain of `stencl poisson`. */
#ifndef CLI_DOMAIN_FILES_H
#define CLI_DOMAIN_FILES_H

#include "commands.h"

#include <stencl/poisson.h>

enum { DOMAIN_OPTIONS = 4 };

/* Starts zeroed. Free it whatever the outcome. */
typedef struct domain_files {
    stencl_array arrays[DOMAIN_OPTIONS];
    uint64_t bytes;
} domain_files;

/* Reads them, and sets the options to them. `rhs` has the shape that they must fit, and `options`
 * the axes. */
outcome domain_files_read(const task *job, const stencl_array *rhs, domain_files *files,
                          stencl_solver_options *options);

void domain_files_free(domain_files *files);

#endif
