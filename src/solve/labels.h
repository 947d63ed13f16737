/* Finding the floating regions of a domain: those that nothing holds at a level. */
#ifndef SOLVE_LABELS_H
#define SOLVE_LABELS_H

#include "solve/layout.h"

/* Starts zeroed. */
typedef struct region_list {
    int64_t count;
    int64_t *ends; /* of each region's runs */
    cell_run *runs;
} region_list;

/* `kinds` has a byte for each element of the layout. If it is NULL, all cells are one region. */
stencl_status labels_find(const layout *cells, const uint8_t *kinds, region_list *found);

void labels_free(region_list *list);

#endif
