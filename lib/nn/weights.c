#include "nn/weights.h"

#include "core/random.h"

void nn_layout_randomise(const nn_layout *layout, uint64_t key, float *values) {
    for (size_t l = 0; l < layout->layer_count; l++) {
        const nn_layer *layer = &layout->layers[l];
        random_stream random = random_start(key, RANDOM_WEIGHTS, l);
        const float bound = layer->zeroed ? 0.0F : 1.0F / sqrtf((float)layer->inputs);
        for (int r = 0; r <= layer->inputs; r++) {
            float *row = values + layer->offset + (size_t)r * nn_stride(layer->outputs);
            for (int c = 0; c < layer->outputs; c++)
                row[c] = bound * (2.0F * bits_to_uniform(random_bits(&random)) - 1.0F);
        }
    }
}

size_t nn_layout_parameters(const nn_layout *layout) {
    size_t count = 0;
    for (size_t l = 0; l < layout->layer_count; l++)
        count += (size_t)(layout->layers[l].inputs + 1) * layout->layers[l].outputs;
    return count;
}

ggsd_status nn_weights_init(nn_weights *weights, nn_device *device, const nn_layout *layout,
                            const float *values) {
    *weights = (nn_weights){.device = device, .layout = layout};
    TRY(device->allocate(device, layout->floats * sizeof(float), (void **)&weights->values));
    TRY(device->allocate(device, device->packed_bytes(device, layout), &weights->packed));
    return nn_weights_set(weights, values);
}

ggsd_status nn_weights_set(nn_weights *weights, const float *values) {
    const size_t bytes = weights->layout->floats * sizeof(float);
    TRY(weights->device->write(weights->device, 0,
                               nn_flat_transfer(weights->values, values, bytes)));
    return nn_weights_pack(weights);
}

ggsd_status nn_weights_pack(nn_weights *weights) {
    return weights->device->pack(weights->device, weights->layout, weights->values,
                                 weights->packed);
}

void nn_weights_clear(nn_weights *weights) {
    if (weights->device) {
        weights->device->release(weights->device, weights->values);
        weights->device->release(weights->device, weights->packed);
    }
    *weights = (nn_weights){0};
}
