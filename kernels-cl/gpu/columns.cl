/* The GPU kernel for a stage whose loops lie along y. A thread slides down one column, straight
 * from the arrays, so a loop may have any length. */
#include "generated/sizes.h"

#include "common/interface.h"

#include "generated/form.h"

#include "gpu/slides.cl"

#include "generated/point.cl"

#include "gpu/slid_stage.cl"

KERNEL_FOR_GROUPS_OF(GROUP_ITEMS, RESIDENT_ITEMS) columns(JOB_PARAMETERS)
{
    DECLARE_JOB;
    const corner at = find_corner(job, THREAD_NUMBER, 1, SLIDE, 1);
    if (!at.exists)
        return;
    real results[OUTPUT_COUNT][SLIDE];
    run_down(job, at, results);
    FOR_EACH (output, STAGE(DOWN_STAGE).first_output, OUTPUT_COUNT) {
        column_sink to = find_sink(job, output, &at);
        store_column(job, output, &to, SLIDE, results[output]);
    }
}
