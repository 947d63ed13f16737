/* How the row kernel divides its work and its scratch memory. The library includes this too.
 *
 * A tile is a box of the region. Each input of each stage passes through a ring of planes, whose
 * rows are converted to `real` and padded by the borders, so that a stage reads them with no test
 * of any kind. A step moves every ring and stage on by one block of rows. Each works as far ahead
 * of the last stage as its margin. */
#pragma once

#include "common/interface.h"

typedef struct ring_layout {
    int margin[STENCIL_AXES]; /* how far beyond the tile it is read */
    int reach[STENCIL_AXES];  /* and beyond a point */
    int first_row;
    int planes;
    int plane_rows;
    int rows_above; /* in a plane, before the tile's first row */
    int passes;     /* 1 if it holds only the step's rows, which then count from the step's first */
    int oldest;     /* the first plane that it holds, counted from the step's */
} ring_layout;

/* Scratch memory is rows of `pitch` numbers. A loop's length changes all of this, so a group with
 * loops has it at the start of its table, and only the others have it baked. */
typedef struct tile_layout {
    int width;  /* in pixels */
    int height; /* in rows */
    int pitch;
    int lead; /* numbers before a row's first pixel */
    int first_result;
    int first_sum;
    int first_long_sum;
    int first_spare;
    int place;
    int first_register;
    int row_count;
    int margin[STENCIL_AXES]; /* the largest */
    int stage_margins[MAX_GROUP_STAGES][STENCIL_AXES];
    ring_layout rings[MAX_FIELDS];
} tile_layout;

/* The rows that a stage takes at once. Their loops share loads. */
typedef struct bundle_form {
    int axis; /* z or y */
    int rows;
} bundle_form;

/* Taps for up to two rows of a bundle, which read the same numbers side by side along x. Each row
 * meets its own taps in the order of their list. The weights follow those of the stretch before,
 * and where both rows take part they alternate. */
typedef struct stretch {
    int offset[STENCIL_AXES]; /* of the first number, from the first row's point */
    int count;
    int rows;      /* a bit for each that takes part */
    int ends_runs; /* and for each whose run ends here */
} stretch;

enum { TAP_ROWS = 2, BOTH_ROWS = 3 };

/* A load waits for any recent store whose address is the same within this many bytes. So that no
 * array is unlucky throughout, each task has its rows at another place within that span. */
enum { ALIAS_BYTES = 4096 };

typedef struct rows_form {
    int block[2];         /* a step's planes and rows */
    int rows_ahead;       /* that it prefetches; a whole number of blocks */
    int gives_borders;    /* to the results of any stage */
    int gathers_taps;     /* they lie too far apart for a ring, so each stretch is gathered */
    int streams_directly; /* the last stage has one output, which the engine can stream itself */
    /* A sum that is an output as it is goes straight into that output's row. These have a bit
     * for each such output, and the output for each kind of sum or NONE. */
    int summed_outputs;
    bundle_form bundles[MAX_GROUP_STAGES];
    int sum_outputs[MAX_FIELDS][SUM_KINDS];
} rows_form;
