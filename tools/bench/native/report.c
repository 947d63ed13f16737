#include "report.h"

#include <math.h>
#include <stdio.h>

static const char *const verdict_names[] = {"ok", "skipped", "failed"};

static void print_json_text(const char *key, const char *text)
{
    printf("\"%s\": \"", key);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == '"' || *at == '\\')
            printf("\\u%04x", *at);
        else
            putchar(*at);
    }
    printf("\", ");
}

static void begin_json(const rig *bench, const copy_rates *rates)
{
    printf("{\n  ");
    print_json_text("version", stencl_version());
    print_json_text("device", bench->device.name);
    print_json_text("selector", bench->device.selector);
    print_json_text("platform", bench->device.platform);
    print_json_text("driver", bench->device.driver);
    printf("\"quick\": %s,\n  \"copy_gbps\": %.6g, \"copies_gbps\": {",
           bench->quick ? "true" : "false", rates->best * 1e-9);
    for (int way = 0; way < rates->count; way++)
        printf("%s\"%s\": %.6g", way ? ", " : "", rates->ways[way].name,
               rates->ways[way].value * 1e-9);
    printf("},\n  \"workloads\": [");
}

static void begin_text(const rig *bench, const copy_rates *rates)
{
    printf("device  %s (%s)\ncopy    %.1f GB/s, read plus written", bench->device.name,
           bench->device.selector, rates->best * 1e-9);
    for (int way = 0; way < rates->count; way++)
        printf("%s%s %.1f", way ? ", " : " (", rates->ways[way].name,
               rates->ways[way].value * 1e-9);
    printf(")\n%s\n", bench->quick ? "sizes   tiny, so these figures say nothing of speed\n" : "");
    printf("%-20s %10s %8s %6s\n", "workload", "ms", "GB/s", "share");
}

report report_begin(bool json, const rig *bench, const copy_rates *rates)
{
    (json ? begin_json : begin_text)(bench, rates);
    return (report){.json = json, .copy_rate = rates->best};
}

/* Of the faster copy, so that a slow moment at the start cannot flatter the workloads. */
static double share(const report *table, const outcome *result)
{
    return result->bytes / result->seconds / fmax(table->copy_rate, result->copy_rate);
}

static void print_json_row(const report *table, const workload *work, const outcome *result)
{
    printf("%s\n    {", table->row_count ? "," : "");
    print_json_text("name", work->name);
    print_json_text("group", work->group);
    print_json_text("status", verdict_names[result->verdict]);
    if (result->verdict != VERDICT_OK) {
        print_json_text("reason", result->reason);
    } else {
        printf("\"ms\": %.6g, ", result->seconds * 1e3);
        const double rate = result->bytes / result->seconds;
        if (rate > 0)
            printf("\"bytes\": %.0f, \"gbps\": %.6g, \"share\": %.6g, ", result->bytes, rate * 1e-9,
                   share(table, result));
        for (int index = 0; index < result->figure_count; index++)
            printf("\"%s\": %.6g, ", result->figures[index].name, result->figures[index].value);
    }
    printf("\"shape\": [");
    for (int axis = 0; axis < work->rank; axis++)
        printf("%s%lld", axis ? ", " : "", (long long)work->shape[axis]);
    printf("]}");
}

static void print_text_row(const report *table, const workload *work, const outcome *result)
{
    printf("%-20s ", work->name);
    if (result->verdict != VERDICT_OK) {
        printf("%s: %s\n", verdict_names[result->verdict], result->reason);
        return;
    }
    printf("%10.*f", result->seconds < 1e-3 ? 4 : 2, result->seconds * 1e3);
    const double rate = result->bytes / result->seconds;
    if (rate > 0)
        printf(" %8.1f %5.0f%%", rate * 1e-9, 100 * share(table, result));
    else if (result->figure_count)
        printf(" %8s %6s", "", "");
    for (int index = 0; index < result->figure_count; index++)
        printf("  %s %.4g", result->figures[index].name, result->figures[index].value);
    putchar('\n');
}

void report_row(report *table, const workload *work, const outcome *result)
{
    (table->json ? print_json_row : print_text_row)(table, work, result);
    table->row_count++;
    (void)fflush(stdout);
}

void report_end(const report *table)
{
    if (table->json)
        printf("\n  ]\n}\n");
}
