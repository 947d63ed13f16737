/* The GPU kernel for a stage whose loops lie along x, or in several directions. Its inputs come
 * into local memory either from their arrays, or from a stage before it whose loops lie along y. */
#include "generated/sizes.h"

#include "common/interface.h"

#include "generated/form.h"

#include "gpu/panels.cl"

#include "generated/point.cl"

#include "gpu/slid_stage.cl"

/* Runs the earlier stages on the tile and its halo, a column for each thread, and gives each input
 * of the last a plane. A column beyond the array is computed from its inputs' borders. That gives
 * the last stage's own border, bit for bit, unless that is a constant. */
INLINE void fill_planes(const kernel_job *job, const tile *t)
{
    const int halo = job->arguments->tile_halo;
    const int row = (int)(INDEX_IN_GROUP / TILE_COLUMNS) * SLIDE;
    const int x = (int)(INDEX_IN_GROUP % TILE_COLUMNS);
    const corner at = moved(t->at, 0, row, x - halo);
    if (x >= t->width + 2 * halo || at.on[AXIS_Y] >= size_on(job, AXIS_Y))
        return;
    real results[OUTPUT_COUNT][SLIDE];
    run_down(job, at, results);
    const bool takes_border = is_constant(job, AXIS_X, fold(job, AXIS_X, at.on[AXIS_X]));
    FOR_EACH (output, STAGE(DOWN_STAGE).first_output, STAGE(DOWN_STAGE).end_output) {
        const int input = OUTPUT(output).feeds;
        FOR_EACH (i, 0, SLIDE)
            *tile_place(t, input - STAGE(LAST_STAGE).first_input, row + i, x) =
                takes_border ? border_value(job, input) : results[output][i];
    }
}

KERNEL_FOR_GROUPS_OF(GROUP_ITEMS, RESIDENT_ITEMS) tiles(JOB_PARAMETERS)
{
    DECLARE_JOB;
    GROUP_ARRAY real planes[TILE_NUMBERS];
    const tile t = find_tile(job, planes);
    const int first_input = STAGE(LAST_STAGE).first_input;
    input_sums inputs[INPUT_COUNT];
#if STAGE_COUNT > 1
    fill_planes(job, &t);
    GROUP_BARRIER();
    FOR_EACH_INPUT(input, first_input, INPUT_COUNT, {
        const line l = tile_line(&t, input - first_input, 0, job->arguments->tile_halo);
        if (t.slides) {
            load_window(job, input, &l, &inputs[input]);
            sum_line(job, input, &l, &inputs[input]);
        } else {
            start_sums(&inputs[input]);
        }
    });
#else
    FOR_EACH_INPUT(input, first_input, INPUT_COUNT, sum_in_panels(job, &t, input, &inputs[input]));
#endif
    finish_tile(job, &t, inputs);
}
