#include "saving.h"

#include "graph_files.h"
#include "output.h"

#include <signal.h>

static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};

static struct sigaction earlier[sizeof SIGNALS / sizeof *SIGNALS];
static size_t held;
static volatile sig_atomic_t caught;

/* A handler, as blocking would only send the signal to one of a GPU driver's threads. */
static void remember(int signal_number) { caught = signal_number; }

void saving_begin(const char *path) {
    const struct sigaction action = {.sa_handler = remember, .sa_flags = SA_RESTART};
    for (; !is_standard_stream(path) && held < sizeof SIGNALS / sizeof *SIGNALS; held++)
        sigaction(SIGNALS[held], &action, &earlier[held]);
}

ggsd_status saving_end(ggsd_status status) {
    (void)reported(status);
    for (; held; held--)
        sigaction(SIGNALS[held - 1], &earlier[held - 1], NULL);
    if (caught)
        (void)raise(caught);
    caught = 0;
    return status;
}
