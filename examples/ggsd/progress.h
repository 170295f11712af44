/* Progress on stderr: a redrawn line on a terminal. Elsewhere there is none, unless
 * GGSD_PROGRESS asks for occasional plain lines. */
#ifndef PROGRESS_H
#define PROGRESS_H

#include <ggsd.h>
#include <stdbool.h>

typedef struct {
    bool terminal;
    bool drawn;     /* the cursor is on an unfinished line */
    double next_at; /* in the run's seconds */
} progress_display;

progress_display progress_start(void);
void progress_show(progress_display *display, const ggsd_progress *progress);

/* For a run that has made `done` graphs, at least one, in `seconds`. */
void progress_show_count(progress_display *display, size_t done, size_t total, double seconds);

/* Makes way for another message. */
void progress_clear(progress_display *display);

#endif
