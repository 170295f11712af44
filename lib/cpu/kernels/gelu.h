/* Linear layers that end in a GELU. Their backward pass only needs the slopes. */
#ifndef GGSD_CPU_GELU_H
#define GGSD_CPU_GELU_H

#include "cpu/kernels/linear.h"

static void linear_and_gelu_forward(const nn_context *context, const nn_call *call) {
    linear_forward(context, call);
    if (call->activation != NN_GELU)
        return;
    float *values = call->out[0].data, *slopes = call->out[1].data;
    const size_t count = (size_t)context->batch.rows[call->out[0].domain] * call->out[0].stride;
    for (size_t i = 0; i < count; i += LANES) {
        const vec x = load(values + i), cubic = NN_GELU_CUBIC * x * x;
        const vec gate = sigmoid(x * (NN_GELU_LINEAR + cubic)), out = x * gate;
        store(values + i, out);
        if (slopes)
            store(slopes + i, gate + out * (1.0F - gate) * (NN_GELU_LINEAR + 3.0F * cubic));
    }
}

#endif
