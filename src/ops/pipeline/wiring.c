#include "ops/pipeline/wiring.h"

#include "base/sized.h"

#include <stdio.h>

static bool read_component(lexer *words, wire *read)
{
    const token digit = lexer_take(words);
    read->component = digit.kind == TOKEN_NUMBER && digit.length == 1 ? *digit.text - '0' : NONE;
    return read->component >= 0 && lexer_accept(words, "]");
}

typedef enum list_kind { PLAIN_NAMES, WITH_COMPONENTS, WITH_PARTS } list_kind;

static stencl_status read_list(wire_list *list, const char *names, list_kind kind,
                               const char *owner, const char *title)
{
    lexer words = lexer_start(names ? names : "");
    bool wants_name = words.next.kind != TOKEN_END;
    bool is_part = false;
    for (list->count = list->place_count = 0; wants_name;) {
        is_part = is_part || (kind == WITH_PARTS && lexer_accept(&words, "("));
        if (words.next.kind != TOKEN_NAME)
            break;
        if (list->count == MAX_ARRAYS)
            return FAIL_ARGUMENT("%s has more than %d %s", owner, MAX_ARRAYS, title);
        wire *read = &list->wires[list->count];
        *read = (wire){lexer_take(&words), NONE, NONE, list->count++, list->place_count, is_part};
        if (kind != PLAIN_NAMES && lexer_accept(&words, "[") && !read_component(&words, read))
            break;
        is_part = is_part && !lexer_accept(&words, ")");
        list->place_count += !is_part;
        wants_name = lexer_accept(&words, ",");
    }
    if (wants_name || is_part || words.next.kind != TOKEN_END || words.status != STENCL_OK)
        return FAIL_ARGUMENT("the %s of %s must be names with commas between, not \"%.200s\"",
                             title, owner, words.source);
    return STENCL_OK;
}

static stencl_status read_counted(wire_list *list, const char *names, int wanted, const char *owner,
                                  const char *title)
{
    TRY(read_list(list, names, strcmp(title, "inputs") == 0 ? WITH_PARTS : PLAIN_NAMES, owner,
                  title));
    if (list->place_count != wanted)
        return FAIL_ARGUMENT("%s names %d %s, and its operator has %d", owner, list->place_count,
                             title, wanted);
    return STENCL_OK;
}

static stencl_status check_parts(const wired_stage *own, const char *owner)
{
    int parts[MAX_ARRAYS] = {0};
    for (int input = 0; input < own->inputs.count; input++)
        parts[own->inputs.wires[input].place] += own->inputs.wires[input].is_part;
    for (int place = 0; place < own->inputs.place_count; place++)
        if (parts[place] > 0 && parts[place] != own->op->components[place])
            return FAIL_ARGUMENT("%s names %d components for input %d, which has %d", owner,
                                 parts[place], place, own->op->components[place]);
    return STENCL_OK;
}

static stencl_status read_stage(wiring *wired, const stencl_context *context, const void *theirs,
                                int index)
{
    char owner[32];
    snprintf(owner, sizeof owner, "stage %d", index);
    stencl_stage given;
    TRY(sized_read(&given, sizeof given, theirs, owner));
    const stencl_operator *op = given.op;
    if (!op || op->context != context)
        return FAIL_ARGUMENT("the operator of %s is %s", owner, op ? "of another context" : "NULL");
    if (index > 0 && op->ndim != wired->stages[0].op->ndim)
        return FAIL_ARGUMENT("%s is for arrays of %d axes, and stage 0 for %d", owner, op->ndim,
                             wired->stages[0].op->ndim);
    if (given.dtype < 0 || given.dtype > STENCL_FLOAT64)
        return FAIL_ARGUMENT("%s has dtype %lld, which is not a type", owner,
                             (long long)given.dtype);
    wired_stage *own = &wired->stages[index];
    own->op = op;
    own->dtype = (stencl_dtype)given.dtype;
    TRY(read_counted(&own->inputs, given.inputs, op->input_count, owner, "inputs"));
    TRY(check_parts(own, owner));
    TRY(read_counted(&own->outputs, given.outputs, op->output_count + op->total_count, owner,
                     "outputs"));
    for (int output = 0; output < own->outputs.count; output++)
        own->outputs.wires[output].stage = index;
    return read_counted(&own->scalars, given.scalars, op->stencil.run_scalar_count, owner,
                        "scalars");
}

static const wire *find_in(const wire_list *list, token name)
{
    for (const wire *next = list->wires; next < list->wires + list->count; next++)
        if (token_equal(next->name, name))
            return next;
    return NULL;
}

static const wire *find_array(const wiring *wired, token name)
{
    const wire *found = find_in(&wired->inputs, name);
    for (int index = 0; !found && index < wired->stage_count; index++)
        found = find_in(&wired->stages[index].outputs, name);
    return found;
}

static bool connect(wire *reader, const wire *found)
{
    if (found) {
        reader->stage = found->stage;
        reader->index = found->index;
    }
    return found != NULL;
}

static stencl_status connect_stage(wiring *wired, int index)
{
    wired_stage *own = &wired->stages[index];
    for (const wire *made = own->outputs.wires; made < own->outputs.wires + own->outputs.count;
         made++)
        if (find_array(wired, made->name) != made)
            return FAIL_ARGUMENT("stage %d gives '%.*s', and that name is taken", index,
                                 TOKEN_TEXT(made->name));
    for (wire *read = own->inputs.wires; read < own->inputs.wires + own->inputs.count; read++)
        if (!connect(read, find_array(wired, read->name)))
            return FAIL_ARGUMENT(STAGE_FORMAT
                                 " reads '%.*s', which is no input and which no stage gives",
                                 STAGE_NAME(wired, index), TOKEN_TEXT(read->name));
    for (wire *read = own->scalars.wires; read < own->scalars.wires + own->scalars.count; read++)
        if (!connect(read, find_in(&wired->scalars, read->name)))
            return FAIL_ARGUMENT(STAGE_FORMAT " takes '%.*s', which is no scalar of the pipeline",
                                 STAGE_NAME(wired, index), TOKEN_TEXT(read->name));
    return STENCL_OK;
}

/* A stage that this one reads and that has no place yet, or NONE. */
static int find_awaited(const wiring *wired, const bool *is_placed, int index)
{
    const wire_list *inputs = &wired->stages[index].inputs;
    for (const wire *read = inputs->wires; read < inputs->wires + inputs->count; read++)
        if (read->stage != NONE && !is_placed[read->stage])
            return read->stage;
    return NONE;
}

static stencl_status sort_stages(wiring *wired)
{
    bool is_placed[MAX_PIPELINE_STAGES] = {false};
    for (int count = 0; count < wired->stage_count; count++) {
        int index = 0;
        while (is_placed[index])
            index++;
        /* Any longer way back goes round a cycle. */
        for (int steps = 0; find_awaited(wired, is_placed, index) != NONE; steps++) {
            if (steps == wired->stage_count)
                return FAIL_ARGUMENT(STAGE_FORMAT " is in a cycle: it depends on its own result",
                                     STAGE_NAME(wired, index));
            index = find_awaited(wired, is_placed, index);
        }
        is_placed[index] = true;
        wired->order[count] = index;
    }
    return STENCL_OK;
}

static stencl_status read_own_list(wire_list *list, const char *names, const char *title)
{
    TRY(read_list(list, names, PLAIN_NAMES, "the pipeline", title));
    for (const wire *next = list->wires; next < list->wires + list->count; next++)
        if (find_in(list, next->name) != next)
            return FAIL_ARGUMENT("the pipeline's %s have '%.*s' twice", title,
                                 TOKEN_TEXT(next->name));
    return STENCL_OK;
}

stencl_status wiring_read(wiring *wired, const stencl_context *context,
                          const stencl_pipeline *pipeline)
{
    if (!pipeline->stages || pipeline->stage_count < 1 ||
        pipeline->stage_count > MAX_PIPELINE_STAGES)
        return FAIL_ARGUMENT("the pipeline has %zu stages, and must have 1 to %d",
                             pipeline->stages ? pipeline->stage_count : 0, MAX_PIPELINE_STAGES);
    TRY(read_own_list(&wired->inputs, pipeline->inputs, "inputs"));
    TRY(read_own_list(&wired->scalars, pipeline->scalars, "scalars"));
    TRY(read_list(&wired->outputs, pipeline->outputs, WITH_COMPONENTS, "the pipeline", "outputs"));
    if (wired->inputs.count == 0 || wired->outputs.count == 0 ||
        wired->inputs.count + wired->outputs.count > MAX_ARRAYS)
        return FAIL_ARGUMENT("a pipeline has inputs and outputs, at most %d in all", MAX_ARRAYS);

    wired->stage_count = (int)pipeline->stage_count;
    for (int index = 0; index < wired->stage_count; index++)
        TRY(read_stage(
            wired, context,
            (const char *)pipeline->stages + (size_t)index * pipeline->stages->struct_size, index));
    for (int index = 0; index < wired->stage_count; index++)
        TRY(connect_stage(wired, index));
    for (wire *read = wired->outputs.wires; read < wired->outputs.wires + wired->outputs.count;
         read++)
        if (!connect(read, find_array(wired, read->name)))
            return FAIL_ARGUMENT("the output '%.*s' is never assigned: no stage gives it",
                                 TOKEN_TEXT(read->name));
    return sort_stages(wired);
}
