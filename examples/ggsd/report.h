/* The page of `ggsd score --report`. Both do nothing for a NULL path, and say their own failures.
 */
#ifndef REPORT_H
#define REPORT_H

#include <ggsd.h>

ggsd_status check_report(const char *path);
ggsd_status write_report(const char *path, const ggsd_graph_set *generated,
                         const ggsd_graph_set *reference, const ggsd_score_options *options,
                         const ggsd_scores *scores);

#endif
