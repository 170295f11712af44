#include "picture/plot.h"

#include "core/memory.h"
#include "metrics/graphlets.h"
#include "metrics/wavelets.h"

#include <math.h>

enum { MOST_BARS = 50, LEFT = 44, RIGHT = 350, TOP = 10, BOTTOM = 170 };

const char *const SERIES_CLASSES[SERIES] = {"real", "baseline", "generated"};

/* A descriptor's `bins` cover 0 to `extent`; with no extent, a bin is a whole number. Wavelets have
 * such a histogram for each filter, and those are pooled. */
static const struct {
    const char *title, *meaning;
    size_t bins, merged;
    double extent;
} AXES[STATISTICS] = {
    [DEGREE] = {"Degree", "share of nodes, by degree", 0, 0, 0},
    [CLUSTERING] = {"Clustering", "share of nodes, by clustering coefficient", CLUSTERING_BINS, 5,
                    1},
    [SPECTRUM] = {"Spectrum", "share of the normalised Laplacian's eigenvalues", SPECTRUM_BINS, 5,
                  2},
    [ORBIT] = {"Orbit", "count a node of each graphlet orbit, on a log scale", ORBITS, 1, 0},
    [WAVELET] = {"Wavelet", "share of nodes, by energy under all 12 filters", ENERGY_BINS, 4,
                 FILTER_PEAK},
};

typedef struct {
    statistic kind;
    size_t bins, merged, bars;
    double heights[SERIES][MOST_BARS], top;
} plot;

static double lifted(const plot *work, double value) {
    return work->kind == ORBIT ? log1p(value) : value;
}

static double y_of(const plot *work, double value) {
    return BOTTOM - (BOTTOM - TOP) * lifted(work, value) / lifted(work, work->top);
}

static double x_of(double share) { return LEFT + (RIGHT - LEFT) * share; }

/* The least of 1, 2, 5, 10, 20, ... times a power of ten that reaches `value`. */
static double round_up(double value) {
    const double power = pow(10, floor(log10(value))), leading = value / power;
    return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

static void measure(plot *work, const set_descriptors *described) {
    work->bins = AXES[work->kind].bins;
    work->merged = AXES[work->kind].merged;
    if (work->kind == DEGREE) {
        for (series each = 0; each < SERIES; each++)
            work->bins = MAX(work->bins, descriptors_width(described[each].of[DEGREE]) + 1);
        work->merged = (work->bins - 1) / MOST_BARS + 1;
    }
    work->bars = (work->bins - 1) / work->merged + 1;
    work->top = work->kind == ORBIT ? 1 : 0.01;
    for (series each = 0; each < SERIES; each++) {
        const descriptor_list list = described[each].of[work->kind];
        for (const descriptor *row = list.rows; row < list.rows + list.count; row++)
            for (size_t i = 0; i < row->count; i++) {
                double *bar = &work->heights[each][row->entries[i].bin % work->bins / work->merged];
                *bar += row->entries[i].value / (double)list.count;
                work->top = MAX(work->top, *bar);
            }
    }
}

static void add_level(const plot *work, double value, text_buffer *out) {
    const double y = y_of(work, value);
    text_add_format(out, "<path class='grid' d='M%d %.1fH%d'/>", LEFT, y, RIGHT);
    text_add_format(out, "<text x='%d' y='%.1f' text-anchor='end'>%.4g%s</text>\n", LEFT - 5, y + 4,
                    work->kind == ORBIT ? value : 100 * value, work->kind == ORBIT ? "" : "%");
}

static void draw_axes(const plot *work, text_buffer *out) {
    add_level(work, 0, out);
    const double rise = round_up(work->top / 5);
    for (int i = 1; (work->kind == ORBIT ? pow(10, i - 1) : i * rise) <= work->top; i++)
        add_level(work, work->kind == ORBIT ? pow(10, i - 1) : i * rise, out);
    const bool whole = AXES[work->kind].extent == 0;
    const double extent = whole ? (double)(work->bars * work->merged) : AXES[work->kind].extent;
    const double step = whole ? round_up(MAX(extent / 8, 1)) : round_up(extent / 6);
    const double centring = whole ? 0.5 : 0;
    for (int i = 0; i * step + centring <= extent; i++)
        text_add_format(out, "<text x='%.1f' y='%d' text-anchor='middle'>%g</text>\n",
                        x_of((i * step + centring) / extent), BOTTOM + 15, i * step);
}

void plot_draw(statistic kind, const set_descriptors *described, text_buffer *out) {
    plot work = {.kind = kind};
    measure(&work, described);
    text_add_format(out,
                    "<figure><figcaption><b>%s</b><br/>%s</figcaption>\n"
                    "<svg viewBox='0 0 %d %d' role='img' aria-label='%s'>\n",
                    AXES[kind].title, AXES[kind].meaning, RIGHT + 10, BOTTOM + 22,
                    AXES[kind].title);
    draw_axes(&work, out);
    for (series each = 0; each < SERIES; each++) {
        text_add_format(out, "<path class='%s' d='M%d %d", SERIES_CLASSES[each], LEFT, BOTTOM);
        for (size_t bar = 0; bar < work.bars; bar++)
            text_add_format(out, "V%.1fH%.1f", y_of(&work, work.heights[each][bar]),
                            x_of((double)(bar + 1) / (double)work.bars));
        text_add_format(out, "V%d'/>\n", BOTTOM);
    }
    text_add(out, "</svg></figure>\n");
}
