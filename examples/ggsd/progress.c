#include "progress.h"

#include "values.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static const double REDRAW_SECONDS = 0.2, LOG_SECONDS = 30;

enum { LINE_BYTES = 160 };

progress_display progress_start(void) {
    const char *type = getenv("TERM"), *asked = getenv("GGSD_PROGRESS");
    const bool terminal = isatty(STDERR_FILENO);
    const bool wanted = asked && *asked ? strcmp(asked, "0") != 0 : terminal;
    return (progress_display){.terminal = terminal && !(type && strcmp(type, "dumb") == 0),
                              .next_at = wanted ? 0 : INFINITY};
}

static void describe(const ggsd_progress *progress, char *line) {
    if (!progress->step) {
        (void)snprintf(line, LINE_BYTES, "encoding the graphs");
        return;
    }
    char losses[64] = "";
    if (!isnan(progress->denoiser_loss) && !isnan(progress->predictor_loss))
        (void)snprintf(losses, sizeof losses, "  loss: denoiser %.4g, predictor %.4g",
                       progress->denoiser_loss, progress->predictor_loss);
    const duration_text left = format_duration(progress->seconds_left);
    (void)snprintf(line, LINE_BYTES, "%3.0f%%  %s left  step %" PRIu64 "%s",
                   floor(100 * progress->done), progress->seconds_left < 0 ? "?" : left.text,
                   progress->step, losses);
}

/* A line that wraps cannot be redrawn. */
static int terminal_width(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : LINE_BYTES;
}

static bool is_due(progress_display *display, double seconds, bool estimated) {
    /* A log's first line should tell the time left, unless the wait for that is long. */
    const bool early = !estimated && seconds < LOG_SECONDS;
    if (seconds < display->next_at || (!display->terminal && early))
        return false;
    display->next_at = seconds + (display->terminal ? REDRAW_SECONDS : LOG_SECONDS);
    return true;
}

static void put_line(progress_display *display, const char *line) {
    if (display->terminal)
        fprintf(stderr, ERASE_LINE "%.*s", terminal_width() - 1, line);
    else
        fprintf(stderr, "%s\n", line);
    display->drawn = display->terminal;
}

void progress_show(progress_display *display, const ggsd_progress *progress) {
    if (!is_due(display, progress->seconds, progress->step && progress->seconds_left >= 0))
        return;
    char line[LINE_BYTES];
    describe(progress, line);
    put_line(display, line);
}

void progress_show_count(progress_display *display, size_t done, size_t total, double seconds) {
    if (!is_due(display, seconds, true))
        return;
    char line[LINE_BYTES];
    const double share = (double)done / (double)total;
    (void)snprintf(line, sizeof line, "%3.0f%%  %s left  %zu of %zu graphs", floor(100 * share),
                   format_duration(seconds / share - seconds).text, done, total);
    put_line(display, line);
}

void progress_clear(progress_display *display) {
    if (display->drawn)
        fputs(ERASE_LINE, stderr);
    display->drawn = false;
}
