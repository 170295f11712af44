/* The inner loops of panel.c, which includes this once for each VECTOR type. A panel's row is PARTS
 * of them, and eight sums stay in registers. */
#define PARTS (sizeof(lanes) / sizeof(VECTOR))
#define AT_ONCE (8 / PARTS)
#define EACH(i, count) _Pragma("GCC unroll 8") for (size_t i = 0; (i) < (count); (i)++)

TARGET static void NAME(add_overlap)(const lanes *left, const lanes *right, size_t rows,
                                     double *product, size_t stride) {
    for (size_t first = 0; first < LANES; first += AT_ONCE) {
        VECTOR sums[AT_ONCE][PARTS] = {{{0}}};
        for (size_t row = 0; row < rows; row++)
            EACH(i, AT_ONCE) {
                EACH(part, PARTS) {
                    sums[i][part] +=
                        left[row].lane[first + i] * ((const VECTOR *)right[row].lane)[part];
                }
            }
        EACH(i, AT_ONCE) {
            EACH(part, PARTS) {
                ((VECTOR *)(product + (first + i) * stride))[part] += sums[i][part];
            }
        }
    }
}

TARGET static void NAME(mix_strip)(panels source, size_t first, const double *mixture,
                                   size_t stride, lanes *strip) {
    for (size_t row = 0; row < PANEL_STRIP; row += AT_ONCE) {
        VECTOR sums[AT_ONCE][PARTS] = {{{0}}};
        for (size_t p = 0; p < source.count; p++) {
            const lanes *factors = panel_at(source, p) + first + row;
#pragma GCC unroll 2
            for (size_t i = 0; i < LANES; i++) {
                const VECTOR *share = (const VECTOR *)(mixture + (p * LANES + i) * stride);
                EACH(r, AT_ONCE) {
                    EACH(part, PARTS) { sums[r][part] += factors[r].lane[i] * share[part]; }
                }
            }
        }
        EACH(r, AT_ONCE) {
            EACH(part, PARTS) { ((VECTOR *)strip[row + r].lane)[part] = sums[r][part]; }
        }
    }
}

#undef PARTS
#undef AT_ONCE
#undef EACH
#undef VECTOR
#undef TARGET
#undef NAME
