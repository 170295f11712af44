/* A statistic's mean distribution in each set, as SVG. */
#ifndef GGSD_PICTURE_PLOT_H
#define GGSD_PICTURE_PLOT_H

#include "io/formats/text.h"
#include "metrics/descriptors.h"

/* Each is drawn over those before it, and its SVG class is its entry in SERIES_CLASSES. */
typedef enum { REAL, BASELINE, GENERATED, SERIES } series;

extern const char *const SERIES_CLASSES[SERIES];

/* Adds an HTML figure. `described` has an entry for each series. */
void plot_draw(statistic kind, const set_descriptors *described, text_buffer *out);

#endif
