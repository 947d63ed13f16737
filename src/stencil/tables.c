/* A table holds the row kernel's layout if the group has loops, then the entries that OP_TABLE
 * reads, and then each loop's weights and its stretches, or segments and panels. */
#include "stencil/tables.h"

#include "base/error.h"
#include "base/integers.h"
#include "stencil/segments.h"
#include "stencil/stretches.h"

#include <stdlib.h>

typedef struct device_table {
    struct device_table *next;
    stencl_context *context; /* the stencil's own, or its stand-in's */
    hash key;
    int first_stage;
    memory block;
    int64_t first_entry;
    i64 loop_words[MAX_FIELDS][LOOP_WORDS];
} device_table;

/* With no `bytes`, it only measures. */
typedef struct table_writer {
    const variant *chosen;
    char *bytes;
    int64_t size;
} table_writer;

static void *take_room(table_writer *w, int64_t count, size_t size)
{
    char *room = w->bytes ? w->bytes + w->size : NULL;
    w->size += count * (int64_t)size;
    return room;
}

static int64_t start_part(table_writer *w)
{
    return w->size = round_up(w->size, PACKET_BYTES);
}

static void write_number(table_writer *w, double number)
{
    void *room = take_room(w, 1, (size_t)variant_real_size(w->chosen));
    if (room && w->chosen->float64)
        *(double *)room = number;
    else if (room)
        *(float *)room = (float)number;
}

static void write_rows(table_writer *w, const spec_loop *loop, i64 *words)
{
    words[LOOP_RADIUS] = loop->count - 1;
    words[LOOP_WEIGHTS] = start_part(w);
    for (int kind = 0; kind < SUM_KINDS; kind++)
        for (int index = 0; index < ROW_WEIGHTS(loop->count - 1); index++)
            write_number(w, index < loop->count ? loop->weights[kind * loop->count + index] : 0);
}

static void write_weight(void *w, double weight)
{
    write_number(w, weight);
}

static void write_stretches(table_writer *w, const spec_loop *loop, bundle_form bundle, i64 *words)
{
    words[LOOP_WEIGHTS] = start_part(w);
    const int count = cut_stretches(loop, w->chosen, bundle, NULL, write_weight, w);
    words[LOOP_SEGMENT_COUNT] = count;
    words[LOOP_SEGMENTS] = start_part(w);
    stretch *stretches = take_room(w, count, sizeof(stretch));
    if (stretches)
        cut_stretches(loop, w->chosen, bundle, stretches, write_weight,
                      &(table_writer){.chosen = w->chosen});
}

static void write_segments(table_writer *w, const spec_loop *loop, const input_form *input,
                           i64 *words)
{
    const tap_counts counts = cut_taps(loop, input, w->chosen, NULL, NULL);
    words[LOOP_SEGMENT_COUNT] = counts.segments;
    words[LOOP_SEGMENTS] = start_part(w);
    segment *segments = take_room(w, counts.segments, sizeof(segment));
    words[LOOP_PANELS] = start_part(w);
    panel *panels = take_room(w, counts.panels, sizeof(panel));
    words[LOOP_WEIGHTS] = start_part(w);
    const int64_t padded = round_up(input->window, PACKET_BYTES / variant_real_size(w->chosen));
    if (!segments) {
        take_room(w, counts.segments * padded, (size_t)variant_real_size(w->chosen));
        return;
    }
    cut_taps(loop, input, w->chosen, segments, panels);
    const tap *next = loop->taps;
    for (const segment *taps = segments; taps < segments + counts.segments; taps++) {
        for (int done = 0; done < taps->count; next++) {
            if (next->weight != 0)
                write_number(w, next->weight);
            done += next->weight != 0;
        }
        for (int done = taps->count; done < padded; done++)
            write_number(w, 0);
    }
}

static void write_table(table_writer *w, const group *g, device_table *table)
{
    const variant *chosen = w->chosen;
    tile_layout *layout = take_room(w, g->has_loops && chosen->root == ROOT_ROWS, sizeof *layout);
    if (layout && w->size > 0)
        *layout = chosen->layout;
    table->first_entry = start_part(w) / variant_real_size(chosen);
    for (int index = 0; index < g->count; index++)
        for (int entry = 0; entry < group_spec(g, index)->table_count; entry++)
            write_number(w, group_spec(g, index)->table[entry]);
    for (int index = 0, input = 0; index < g->count; index++) {
        const spec *s = group_spec(g, index);
        for (int own = 0; own < s->input_count; own++, input++) {
            const spec_loop *loop = &s->inputs[own].loop;
            if (loop->kind == LOOP_ROWS)
                write_rows(w, loop, table->loop_words[input]);
            else if (loop->kind == LOOP_TAPS && chosen->root == ROOT_ROWS)
                write_stretches(w, loop, chosen->rows.bundles[index], table->loop_words[input]);
            else if (loop->kind == LOOP_TAPS)
                write_segments(w, loop, &chosen->form.inputs[input], table->loop_words[input]);
        }
    }
    /* A GPU loads the weights of a whole window, however few it then uses. */
    take_room(w, ROW_WEIGHTS(LARGEST_WINDOW), sizeof(double));
}

static stencl_status upload(stencl_context *context, const group *g, const variant *chosen,
                            device_table *table)
{
    table_writer w = {chosen, NULL, 0};
    write_table(&w, g, table);
    table->block = (memory){.kind = MEMORY_DEVICE, .size = (size_t)w.size};
    w = (table_writer){chosen, calloc(table->block.size, 1), 0};
    if (!w.bytes)
        return FAIL_MEMORY("a stencil's weights");
    write_table(&w, g, table);
    stencl_status status = context_allocate(context, &table->block);
    if (status == STENCL_OK)
        status = context->device.backend->copy(context->session, LANE_COMPUTE, COPY_TO_DEVICE,
                                               &table->block, 0, w.bytes, table->block.size);
    if (status == STENCL_OK)
        status = context_wait(context);
    if (status != STENCL_OK)
        context_free(context, &table->block);
    free(w.bytes);
    return status;
}

static stencl_status add_table(stencl_context *context, hash key, const group *g,
                               const variant *chosen)
{
    device_table *table = calloc(1, sizeof *table);
    if (!table)
        return FAIL_MEMORY("a stencil's weights");
    *table = (device_table){
        .next = g->st->tables, .context = context, .key = key, .first_stage = g->first};
    const stencl_status status = upload(context, g, chosen, table);
    if (status == STENCL_OK)
        g->st->tables = table;
    else
        free(table);
    return status;
}

stencl_status tables_find(stencl_context *context, hash key, const group *g, const variant *chosen,
                          const memory **table, kernel_arguments *arguments)
{
    *table = NULL;
    if (!g->has_loops && first_entry_of(g, g->count) == 0)
        return STENCL_OK;
    const device_table *found = g->st->tables;
    while (found && !(found->context == context && hash_equal(found->key, key) &&
                      found->first_stage == g->first))
        found = found->next;
    if (!found) {
        TRY(add_table(context, key, g, chosen));
        found = g->st->tables;
    }
    *table = &found->block;
    arguments->first_entry = found->first_entry;
    for (int input = 0; input < chosen->form.input_count; input++)
        memcpy(&arguments->words[chosen->form.inputs[input].first_word], found->loop_words[input],
               WORDS_OF_LOOP(chosen->form.inputs[input].loop) * sizeof(i64));
    return STENCL_OK;
}

static void free_own_tables(stencil *st)
{
    while (st->tables) {
        device_table *table = st->tables;
        st->tables = table->next;
        context_enter_and_free(table->context, &table->block);
        free(table);
    }
}

void tables_free(stencil *st)
{
    free_own_tables(st);
    if (st->split)
        free_own_tables(st->split);
}
