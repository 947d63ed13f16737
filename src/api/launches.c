/* Telling how an operator is cut into launches. */
#include "base/text.h"
#include "ops/operator.h"
#include "stencil/groups.h"
#include "stencil/lower.h"

#include <stencl/pipeline.h>

#include <stdio.h>

static void describe(text *lines, const group *g, int number)
{
    uint64_t labels = 0;
    for (int index = 0; index < g->count; index++)
        labels |= group_stage(g, index)->labels;
    text_format(lines, "launch %d: %s", number,
                labels == 0             ? "a copy"
                : labels & (labels - 1) ? "stages"
                                        : "stage");
    for (int label = 0; labels != 0; label++, labels >>= 1)
        if (labels & 1)
            text_format(lines, " %d%s", label, labels > 1 ? "," : "");
    const char *words = ", filtering along axis";
    for (int own = 0; own < g->st->axis_count; own++) {
        if (g->extent.on[own] == 0)
            continue;
        text_format(lines, "%s %d", words, g->st->axes[own]);
        words = " and";
    }
    text_append(lines, "\n");
}

stencl_status stencl_operator_launches(stencl_operator *op, const stencl_array *inputs,
                                       const stencl_array *outputs, int *count, char *text_out,
                                       size_t size)
{
    REQUIRE(op);
    REQUIRE(count);
    const double unused = 0;
    job work;
    TRY(operator_bind(op, inputs, outputs, &unused, false, &work));
    stencil *st;
    TRY(context_lock(op->context));
    const stencl_status lowered = stencil_lower(&op->context->device, &op->stencil, &work, &st);
    context_unlock(op->context);
    TRY(lowered);
    grouping planned;
    plan_groups(&planned, &op->context->device, st, &work);
    *count = planned.count;

    text lines = {0};
    for (int index = 0; text_out && index < planned.count; index++)
        describe(&lines, &planned.groups[index], index);
    if (text_out && !lines.failed)
        snprintf(text_out, size, "%s", lines.data);
    const bool failed = lines.failed;
    text_free(&lines);
    return failed ? FAIL_MEMORY("a list of launches") : STENCL_OK;
}
