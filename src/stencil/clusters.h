/* Clusters: the stages of a composed stencil that become one when it is lowered. */
#ifndef STENCIL_CLUSTERS_H
#define STENCIL_CLUSTERS_H

#include "stencil/stencil.h"

typedef struct stage_notes {
    bool float64;
    int stored_type;         /* NO_TYPE if that is the type of its arithmetic */
    uint32_t needed_outputs; /* a bit for each; a stage with none is dropped */
    uint32_t needed_inputs;
    int cluster;
} stage_notes;

/* Sets `cluster` for each stage that is needed, and gives their number. A cluster reads only those
 * before it. */
int find_clusters(const stencil *st, bool for_cpu, stage_notes *notes);

#endif
