/* While an output is being put in its place, it may have a temporary name. Ctrl-C, SIGTERM and
 * SIGHUP wait for that to end, so that they leave nothing behind. */
#ifndef SAVING_H
#define SAVING_H

#include <ggsd.h>

/* Standard output has no such name, and may wait for ever, so it holds back no signal. */
void saving_begin(const char *path);

/* Reports and passes on a library call's status, unless a signal now ends the program. */
ggsd_status saving_end(ggsd_status status);

#endif
