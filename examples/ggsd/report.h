/* The page of `ggsd score --report`. It does nothing for a NULL path, and says its own failures.
 */
#ifndef REPORT_H
#define REPORT_H

#include <ggsd.h>

ggsd_status write_report(const char *path, const ggsd_graph_set *generated,
                         const ggsd_graph_set *reference, const ggsd_score_options *options,
                         const ggsd_scores *scores);

#endif
