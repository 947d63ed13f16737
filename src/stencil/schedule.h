/* Schedules: how each kind of device divides a frame among its work-items. */
#ifndef STENCIL_SCHEDULE_H
#define STENCIL_SCHEDULE_H

#include "stencil/variant.h"

/* One launch, worked out. */
typedef struct plan {
    kernel_role kernel;
    size_t group_size;
    size_t group_count; /* 0 if the frame is too large for one launch */
    size_t scratch_bytes;
    int partial_count; /* of each sum */
} plan;

typedef struct schedule {
    /* Completes a variant whose precision and form are set. It never looks at a size. */
    void (*choose)(const device *target, const spec *pass, variant *chosen);
    /* Also fills the schedule's own arguments. */
    plan (*plan)(const device *target, const variant *chosen, const cached_program *built,
                 const frame *arranged, kernel_arguments *arguments);
} schedule;

extern const schedule row_schedule;    /* for CPUs */
extern const schedule thread_schedule; /* for GPUs */

#endif
