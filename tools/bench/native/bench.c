#include "bench.h"

#include "report.h"

#include <stdio.h>

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE };

typedef struct plan {
    int count;
    workload list[MAX_WORKLOADS];
    bool chosen[MAX_WORKLOADS];
    bool named[MAX_WORKLOADS];   /* by name or by group, so its absence needs a word */
    double rates[MAX_WORKLOADS]; /* over that of the paired copy, where there is one */
} plan;

/* A word that ends in a star matches all that start as it does. */
static bool matches(const char *word, size_t length, const char *name)
{
    if (length > 0 && word[length - 1] == '*')
        return strncmp(word, name, length - 1) == 0;
    return strlen(name) == length && strncmp(word, name, length) == 0;
}

static bool choose_word(plan *todo, const char *word, size_t length)
{
    bool found = false;
    for (int index = 0; index < todo->count; index++) {
        const workload *work = &todo->list[index];
        const bool named = matches(word, length, work->name) || matches(word, length, work->group);
        if (!named && !matches(word, length, "all"))
            continue;
        found = todo->chosen[index] = true;
        todo->named[index] |= named;
        if (work->baseline)
            todo->chosen[work->baseline - todo->list] = true;
    }
    return found;
}

static void refuse_word(const plan *todo, const char *word, size_t length)
{
    (void)fprintf(stderr, "stencl: no workload or group is named \"%.*s\". There are \"all\" and:",
                  (int)length, word);
    const char *group = "";
    for (const workload *work = todo->list; work < todo->list + todo->count; work++) {
        if (strcmp(group, work->group) != 0)
            (void)fprintf(stderr, "\n  %s:", work->group);
        group = work->group;
        (void)fprintf(stderr, " %s", work->name);
    }
    (void)fputc('\n', stderr);
}

static bool choose(plan *todo, const char *words)
{
    for (;;) {
        const size_t length = strcspn(words, ",");
        if (!choose_word(todo, words, length)) {
            refuse_word(todo, words, length);
            return false;
        }
        if (words[length] == '\0')
            return true;
        words += length + 1;
    }
}

static bool suits(const rig *bench, const workload *work)
{
    return work->audience != (bench->is_cpu ? FOR_GPU : FOR_CPU);
}

static void fit_to_device(plan *todo, const rig *bench)
{
    for (workload *work = todo->list; work < todo->list + todo->count; work++)
        for (int axis = 0; axis < work->rank && bench->is_cpu && work->cpu_edge; axis++)
            work->shape[axis] = work->cpu_edge;
}

static outcome measure(rig *bench, plan *todo, int index)
{
    const workload *work = &todo->list[index];
    outcome result = {0};
    if (!suits(bench, work)) {
        outcome_stop(&result, VERDICT_SKIPPED, "it is for a %s", bench->is_cpu ? "GPU" : "CPU");
    } else if (work->measure(bench, work, &result)) {
        todo->rates[index] = result.bytes / result.seconds;
        if (result.copy_rate > 0)
            todo->rates[index] /= result.copy_rate;
        const double baseline = work->baseline ? todo->rates[work->baseline - todo->list] : 0;
        if (result.of_core == 0 && baseline > 0)
            result.of_core = todo->rates[index] / baseline;
        if (result.of_core > 0)
            outcome_add(&result, "of_core", result.of_core);
    }
    return result;
}

static int measure_all(rig *bench, plan *todo, report table)
{
    int status = EXIT_DONE;
    fit_to_device(todo, bench);
    for (int index = 0; index < todo->count; index++) {
        const workload *work = &todo->list[index];
        if (!todo->chosen[index] || !(todo->named[index] || suits(bench, work)))
            continue;
        const outcome result = measure(bench, todo, index);
        report_row(&table, work, &result);
        if (result.verdict == VERDICT_FAILED) {
            (void)fprintf(stderr, "stencl: %s failed: %s\n", work->name, result.reason);
            status = EXIT_FAILED;
        }
    }
    report_end(&table);
    return status;
}

int bench_run(const bench_options *options)
{
    plan todo = {0};
    todo.count = list_workloads(todo.list, options->quick);
    if (!choose(&todo, options->only ? options->only : "core"))
        return EXIT_USAGE;

    for (int index = 0; index < todo.count; index++)
        if (todo.chosen[index] && todo.list[index].measure == measure_with_first_call)
            disable_driver_caches();

    rig bench;
    copy_rates rates;
    outcome setup = {0};
    int status = EXIT_FAILED;
    if (rig_open(&bench, options->device, options->quick, &setup) &&
        measure_copies(&bench, &rates, &setup))
        status = measure_all(&bench, &todo, report_begin(options->json, &bench, &rates));
    else
        (void)fprintf(stderr, "stencl: %s\n", setup.reason);
    rig_close(&bench);
    return status;
}
