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
    int partial_count; /* of each reduction */
} plan;

typedef struct schedule {
    bool has_rows_in_y; /* see frame_arrange() */
    /* Whether it can run a group, and faster than a launch for each stage. */
    bool (*takes)(const device *target, const group *g, const grouping *planned);
    /* Completes a variant. Of the frame, only extreme sizes and alignment may matter. */
    void (*choose)(const device *target, const group *g, const frame *arranged, variant *chosen);
    /* Also fills the schedule's own arguments. */
    plan (*plan)(const device *target, const group *g, const variant *chosen,
                 const cached_program *built, const frame *arranged, kernel_arguments *arguments);
} schedule;

extern const schedule row_schedule;   /* for CPUs */
extern const schedule block_schedule; /* for GPUs, without loops */
extern const schedule slide_schedule; /* and with them */
extern const schedule march_schedule; /* and for chains of small stages */

/* The largest power of two, up to `wanted`, that a kernel may have baked as its group's size. */
int group_within(const device *target, int wanted);

/* Whether each row of the ports that are not reductions starts on a packet of `length` elements. */
bool suits_packets(const variant *chosen, const frame *arranged, int length);

/* On NVIDIA's GPUs, that many work-items have 128 registers each. */
enum { RESIDENT_ITEMS = 512 };

/* GPU kernels index threads and axes in 32 bits. */
enum { MAX_THREADS = 1 << 30 };

/* Sets the digits that number a frame's blocks, in strips of up to `strip` columns. It gives their
 * count, or 0 if there are too many. */
int64_t number_blocks(block_shape shape, int64_t strip, kernel_arguments *arguments);

#endif
