#include "report.h"

#include "saving.h"

ggsd_status write_report(const char *path, const ggsd_graph_set *generated,
                         const ggsd_graph_set *reference, const ggsd_score_options *options,
                         const ggsd_scores *scores) {
    if (!path)
        return GGSD_OK;
    ggsd_picture *page = NULL;
    ggsd_status status = ggsd_picture_report(generated, reference, options, scores, &page);
    saving_begin(path);
    if (status == GGSD_OK)
        status = ggsd_picture_write(page, path);
    ggsd_picture_free(page);
    return saving_end(status);
}
