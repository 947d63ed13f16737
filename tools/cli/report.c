#include "report.h"

#include "clock.h"
#include "os.h"
#include "timer.h"

#include <stencl/context.h>

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define PATIENCE_SECONDS 0.5
#define REDRAW_SECONDS 0.1
#define CLEAR_LINE "\r\033[K"

enum { BAR_WIDTH = 24, LONGEST_LABEL = 30, SILENT_COMPILE_SECONDS = 1 };

static struct {
    int file;
    int file_count;
    bool drawn;
    bool has_noted_compile;
    double started;
    double next_draw;
} bar;

void progress_erase(void)
{
    timer_stop();
    if (bar.drawn)
        fputs(CLEAR_LINE, stderr);
    bar.drawn = false;
}

void note(const char *format, ...)
{
    progress_erase();
    va_list values;
    va_start(values, format);
    fputs("stencl: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
}

outcome library_outcome(stencl_status status, const char *subject)
{
    if (status == STENCL_OK)
        return DONE;
    note("%s%s%s", subject ? subject : "", subject ? ": " : "", stencl_error_message());
    return status == STENCL_ERROR_ARGUMENT ? WRONG_USAGE : FAILED;
}

/* The end of the label, cut between characters, so that the bar never wraps onto a second line. */
static const char *shortened(const char *label)
{
    size_t length = strlen(label);
    if (length > LONGEST_LABEL)
        label += length - LONGEST_LABEL;
    while ((*label & 0xC0) == 0x80)
        label++;
    return label;
}

static void note_compile(void)
{
    if (!bar.has_noted_compile)
        fputs(CLEAR_LINE "stencl: compiling for this device, which later runs need not do\n",
              stderr);
    bar.has_noted_compile = true;
}

/* Drivers go on compiling in a program's first launch, so only a result ends the wait. */
static int watch_compiles(void *user, stencl_activity next)
{
    (void)user;
    if (next == STENCL_ACTIVITY_COMPILE)
        timer_start(SILENT_COMPILE_SECONDS, note_compile);
    return 0;
}

void progress_select(int file, int file_count)
{
    bar.file = file;
    bar.file_count = file_count;
    if (file == 0) {
        bar.started = clock_seconds();
        const bool is_seen = system_errors_go_to_terminal();
        bar.next_draw = is_seen ? bar.started + PATIENCE_SECONDS : HUGE_VAL;
        stencl_watch(is_seen ? watch_compiles : NULL, NULL);
    }
}

void progress_show(const char *label, double fraction)
{
    timer_stop();
    double now = clock_seconds();
    if (now < bar.next_draw || !(fraction > 0))
        return;
    fraction = (bar.file + fmin(fraction, 1)) / bar.file_count;
    char cells[BAR_WIDTH + 1] = "";
    memset(cells, '#', (size_t)(fraction * BAR_WIDTH));
    fprintf(stderr, CLEAR_LINE "%s [%-*s] %3.0f%%, %.0f s left", shortened(label), BAR_WIDTH, cells,
            floor(100 * fraction), ceil((now - bar.started) * (1 - fraction) / fraction));
    bar.drawn = true;
    bar.next_draw = now + REDRAW_SECONDS;
}
