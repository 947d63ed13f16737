/* A pipeline's description, once its names are read and found. */
#ifndef OPS_PIPELINE_WIRING_H
#define OPS_PIPELINE_WIRING_H

#include "ops/language/lexer.h"
#include "ops/operator.h"

#include <stencl/pipeline.h>

enum { MAX_PIPELINE_STAGES = 64 };

/* A name in a list, and the array or scalar that it stands for. */
typedef struct wire {
    token name;
    int component; /* or NONE for all of it */
    int stage;     /* that makes it, or NONE for one of the pipeline's own */
    int index;     /* in that one's list */
    int place;     /* in this list, where all within one pair of brackets have the same */
    bool is_part;  /* it is in brackets */
} wire;

typedef struct wire_list {
    int count;
    int place_count;
    wire wires[MAX_ARRAYS];
} wire_list;

typedef struct wired_stage {
    const stencl_operator *op;
    stencl_dtype dtype;
    wire_list inputs, outputs, scalars;
} wired_stage;

typedef struct wiring {
    wire_list inputs, outputs, scalars;
    int stage_count;
    wired_stage stages[MAX_PIPELINE_STAGES];
    int order[MAX_PIPELINE_STAGES]; /* each after those that it reads */
} wiring;

/* The wires point into the description's text. */
stencl_status wiring_read(wiring *wired, const stencl_context *context,
                          const stencl_pipeline *pipeline);

/* For messages: FAIL_ARGUMENT(STAGE_FORMAT " reads ...", STAGE_NAME(wired, index)). */
#define STAGE_FORMAT "stage %d, which gives '%.*s',"
#define STAGE_NAME(wired, index) index, TOKEN_TEXT((wired)->stages[index].outputs.wires[0].name)

#endif
