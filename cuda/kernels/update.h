/* The optimiser step of nn/update.h, for all layers at once. */
#ifndef GGSD_CUDA_UPDATE_H
#define GGSD_CUDA_UPDATE_H

#include "kernels/layer.h"
#include "kernels/rows.h"

/* The gradient's squares are summed by FOLD * FOLD threads, then FOLD, then one. */
enum { FOLD = 128 };

KERNEL(step, pack_values) {
    pack_value(job->packed, &job->layer, row, job->values[job->layer.offset + row]);
}

/* Leaves the sum in the first lane's buffer. */
KERNEL(step, sum_lanes) {
    float square = 0;
    for (size_t at = (size_t)row; at < job->floats; at += (size_t)FOLD * FOLD) {
        float sum = job->gradients[at];
        for (int lane = 1; lane < job->lanes; lane++) {
            sum += job->gradients[lane * job->floats + at];
            job->gradients[lane * job->floats + at] = 0;
        }
        job->gradients[at] = sum;
        square += sum * sum;
    }
    job->partial[row] = square;
}

BODY const step_layer *layer_at(const step_job *job, int at) {
    int low = 0;
    for (int high = job->layer_count; high - low > 1;) {
        const int middle = (low + high) / 2;
        if (job->layers[middle].layer.offset <= (size_t)at)
            low = middle;
        else
            high = middle;
    }
    return job->layers + low;
}

/* A parameter's place in Muon's matrices, or NULL if AdamW has it. A wide layer is transposed, so
 * that x'x is the smaller Gram matrix. */
BODY float *muon_entry(const step_job *job, const step_layer *owner, int at) {
    const nn_layer *layer = &owner->layer;
    const int stride = nn_stride(layer->outputs), within = at - (int)layer->offset;
    const int r = within / stride, c = within % stride;
    if (!layer->hidden || r >= layer->inputs || c >= layer->outputs)
        return NULL;
    const int entry = layer->outputs > layer->inputs ? c * job->narrow + r : r * job->narrow + c;
    return job->matrices + (size_t)owner->slot * job->tall * job->narrow + entry;
}

BODY float clipped_gradient(const step_job *job, int at) {
    return nn_clip_scale(sqrtf(*job->square)) * job->gradients[at];
}

KERNEL(step, muon_directions) {
    float *entry = muon_entry(job, layer_at(job, row), row);
    if (entry && isfinite(*job->square))
        *entry = nn_muon_direction(clipped_gradient(job, row), &job->first_moment[row]);
}

/* For each matrix and column. */
KERNEL(step, muon_column_squares) {
    const float *column = job->matrices + (size_t)row * job->tall * job->narrow + col;
    float square = 0;
    for (int r = 0; r < job->tall; r++)
        square += column[r * job->narrow] * column[r * job->narrow];
    job->partial[row * job->narrow + col] = square;
}

KERNEL(step, muon_shrink) {
    job->matrices[(size_t)row * job->tall * job->narrow + col] /= sqrtf(job->squares[row]) + 1e-7F;
}

KERNEL(step, move_values) {
    if (isfinite(*job->square)) {
        const step_layer *owner = layer_at(job, row);
        const float *entry = muon_entry(job, owner, row), old = job->values[row];
        const float value =
            entry ? nn_muon_step(*job->rates, old, nn_muon_scale(&owner->layer) * *entry)
                  : nn_adam_step(*job->rates, old, clipped_gradient(job, row),
                                 &job->first_moment[row], &job->second_moment[row]);
        job->values[row] = value;
        pack_value(job->packed, &owner->layer, row - (int)owner->layer.offset, value);
        job->average[row] += job->rates->averaging * (value - job->average[row]);
    }
    job->gradients[row] = 0;
}

#endif
