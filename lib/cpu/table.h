/* One instruction set's kernels. kernels.c is compiled once for each. */
#ifndef GGSD_CPU_TABLE_H
#define GGSD_CPU_TABLE_H

#include "nn/update.h"

typedef void (*cpu_kernel)(const nn_context *context, const nn_call *call);

typedef struct {
    cpu_kernel ops[NN_OPS][2]; /* forward, backward */
    size_t (*scratch_floats)(const nn_call *call, const nn_batch *batch);
    void (*pack)(const nn_layer *layer, const float *values, void *packed);

    /* An optimiser step, by layers. The first sums all lanes into the first, and gives the sum's
     * squared norm. */
    float (*sum_gradients)(const nn_update *update, const nn_layer *layer, size_t lanes);
    size_t (*update_floats)(const nn_layer *layer);
    void (*update)(const nn_update *update, const nn_layer *layer, float clip, float *scratch);
} cpu_table;

/* Packed weights take this many floats for each float of the parameter buffer, at the same offsets:
 * enough for a layer and its transpose, both padded. */
enum { CPU_PACKED_FLOATS = 2 };

extern const cpu_table cpu_table_portable, cpu_table_avx2, cpu_table_avx512, cpu_table_avx512bf16;

#endif
