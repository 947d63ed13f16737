/* The planner: it cuts a stencil into groups of stages, and each group is one launch. Stages give
 * the same bits however they are grouped, so it joins them only where that pays on the device. */
#ifndef STENCIL_GROUPS_H
#define STENCIL_GROUPS_H

#include "stencil/order.h"

typedef struct group {
    stencil *st;
    int first;
    int count;
    /* How far each stage computes beyond the last, and how far they all look. */
    offsets margins[MAX_GROUP_STAGES];
    offsets extent;
    bool has_loops;
    bool float64;
    const struct schedule *schedule;
} group;

typedef struct grouping {
    axis_order order;
    bool is_large;
    int output_count;              /* of its arrays, and its reductions */
    int64_t sizes[STENCIL_AXES];   /* of the job, on the operator's axes */
    int64_t lengths[STENCIL_AXES]; /* with the neighbours */
    int count;
    group groups[MAX_STAGES];
} grouping;

/* Tests clear it to get the unfused run, which is the oracle for all others. */
extern bool planner_fuses;

/* On a CPU, the groups are of `st->split` if there is one. */
void plan_groups(grouping *planned, const device *target, stencil *st, const job *work);

/* The border that the group's arrays are read with, on one of the operator's axes. */
stencl_border group_border(const group *g, int axis);

/* Beyond the array, stages compute from those borders. That gives a later stage its own, bit for
 * bit, if it wraps; or if it copies, on an axis that the stages before do not look along. */
bool border_carries_over(const group *g, int index, int axis);

/* Whether it takes neighbours from an earlier group that overhangs. */
bool group_reads_overhang(const group *g);

static inline const stage *group_stage(const group *g, int index)
{
    return g->st->stages[g->first + index];
}

static inline const spec *group_spec(const group *g, int index)
{
    return &group_stage(g, index)->spec;
}

#endif
