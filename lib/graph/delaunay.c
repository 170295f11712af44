#include "graph/delaunay.h"

#include "core/memory.h"

#include <libqhull_r/libqhull_r.h>
#include <libqhull_r/qset_r.h>
#include <stdio.h>
#include <string.h>

static ggsd_status add_triangles(qhT *qhull, edge_list *edges) {
    for (facetT *facet = qhull->facet_list; facet && facet->next; facet = facet->next) {
        if (facet->upperdelaunay)
            continue;
        uint32_t corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = (uint32_t)qh_pointid(qhull, SETelemt_(facet->vertices, i, vertexT)->point);
        for (int i = 0; i < 3; i++)
            TRY(edge_list_add(edges, corners[i], corners[(i + 1) % 3]));
    }
    return GGSD_OK;
}

ggsd_status delaunay_edges(double *points, int count, edge_list *edges) {
    /* Given no stream of its own, Qhull writes to stderr. */
    char complaint[256] = "";
    FILE *complaints = fmemopen(complaint, sizeof complaint - 1, "w");
    if (!complaints)
        return FAIL_MEMORY();
    char command[] = "qhull d Qt Qbb Qc Qz";
    qhT qhull;
    qh_zero(&qhull, complaints);
    const int outcome = qh_new_qhull(&qhull, 2, count, points, False, command, NULL, complaints);
    const ggsd_status status = outcome == qh_ERRnone ? add_triangles(&qhull, edges) : GGSD_OK;
    int blocks_left = 0, bytes_left = 0;
    qh_freeqhull(&qhull, !qh_ALL);
    qh_memfreeshort(&qhull, &blocks_left, &bytes_left);
    (void)fclose(complaints);
    if (outcome == qh_ERRmem)
        return FAIL_MEMORY();
    if (outcome != qh_ERRnone)
        return FAIL(GGSD_ERROR_NUMERIC, "the Delaunay triangulation failed: %.*s",
                    (int)strcspn(complaint, "\n"), complaint);
    return status;
}
