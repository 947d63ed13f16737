/* Prints results as they come, as a table or as one JSON object. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "floor.h"
#include "workloads.h"

typedef struct report {
    bool json;
    double copy_rate;
    int row_count;
} report;

report report_begin(bool json, const rig *bench, const copy_rates *rates);
void report_row(report *table, const workload *work, const outcome *result);
void report_end(const report *table);

#endif
