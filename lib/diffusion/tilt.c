#include "diffusion/tilt.h"

#include "core/memory.h"
#include "graph/basis.h"

enum { TILTED_VECTORS = 4 };

#define TILTED_SHARE 0.4
#define FULL_SLOPE 0.42F

float tilt_choose(random_stream *random, float t, int nodes, int k) {
    const double draw = random_uniform(random) / TILTED_SHARE;
    return t > TILT_TIME && tilt_applies(nodes, k) && draw < 1 ? (float)draw : 0.0F;
}

static double row_weight(const float *row, const float *slopes, size_t k) {
    float height = 0;
    for (size_t c = 0; c < MIN(k, TILTED_VECTORS); c++)
        height += slopes[c] * tanhf(row[c]);
    return expf(height);
}

static void centre(spectrum s, size_t k) {
    const size_t entries = (size_t)s.nodes * k;
    for (size_t c = 0; c < k; c++) {
        float sum = 0;
        for (size_t at = c; at < entries; at += k)
            sum += s.vectors[at];
        for (size_t at = c; at < entries; at += k)
            s.vectors[at] -= sum / (float)s.nodes;
    }
}

/* Systematic resampling, which keeps every row once when there is no tilt. */
void tilt_layout(spectrum source, size_t k, size_t traits, float tilt, random_stream *random,
                 spectrum out) {
    const size_t nodes = (size_t)source.nodes;
    float slopes[TILTED_VECTORS];
    for (size_t c = 0; c < TILTED_VECTORS; c++)
        slopes[c] = FULL_SLOPE * sqrtf(tilt) * random_normal(random);
    double total = 0;
    for (size_t node = 0; node < nodes; node++)
        total += row_weight(source.vectors + node * k, slopes, k);
    const double offset = random_uniform(random);
    double reached = row_weight(source.vectors, slopes, k);
    for (size_t to = 0, from = 0; to < nodes; to++) {
        while (reached < ((double)to + offset) / (double)nodes * total && from + 1 < nodes)
            reached += row_weight(source.vectors + ++from * k, slopes, k);
        for (size_t c = 0; c < k; c++)
            out.vectors[to * k + c] = source.vectors[from * k + c];
        for (size_t c = 0; c < traits; c++)
            out.traits[to * traits + c] = source.traits[from * traits + c];
    }
    centre(out, k);
    basis_orthonormalise(out, k);
}
