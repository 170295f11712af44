#include "cpu/bands.h"

#include "core/memory.h"

static bool hands_on(const nn_call *call) {
    return (call->op == NN_LINEAR || call->op == NN_ENDS) && call->fleeting &&
           call->out[0].stride <= BAND_COLS && call[1].op == NN_LINEAR;
}

/* `received` is where the call before left its band of the tensor `handed`. */
static nn_call band_of(nn_call call, int first, const float *handed, float *received) {
    for (nn_tensor *x = call.in; x < call.in + NN_MAX_INPUTS; x++)
        if (x->data && x->domain == call.out[0].domain)
            x->data = x->data == handed ? received : x->data + (size_t)first * x->stride;
    call.out[0].data += (size_t)first * call.out[0].stride;
    return call;
}

size_t run_in_bands(const cpu_table *table, const nn_context *context, const nn_call *calls,
                    size_t count) {
    const nn_domain domain = calls->out[0].domain;
    const int rows = context->batch.rows[domain];
    size_t last = 0;
    while (last + 1 < count && rows > BAND_ROWS && hands_on(&calls[last]))
        last++;
    if (!last) {
        table->ops[calls->op][calls->backward](context, calls);
        return 1;
    }
    float *buffers = context->scratch;
    nn_context band = *context;
    band.scratch = buffers + BAND_SCRATCH_FLOATS;
    for (int first = 0; first < rows; first += BAND_ROWS) {
        band.batch.rows[domain] = MIN(BAND_ROWS, rows - first);
        if (domain == NN_PAIRS)
            band.batch.ends = context->batch.ends + first;
        for (size_t c = 0; c <= last; c++) {
            nn_call call = band_of(calls[c], first, c ? calls[c - 1].out[0].data : NULL,
                                   buffers + (c + 1) % 2 * BAND_FLOATS);
            if (c < last)
                call.out[0].data = buffers + c % 2 * BAND_FLOATS;
            table->ops[call.op][0](&band, &call);
        }
    }
    return last + 1;
}
