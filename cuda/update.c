/* The optimiser step. Muon's matrices are padded with zeros to one shape, which changes nothing in
 * its iteration and lets one batched product serve all layers. */
#include "kernels/update.h"
#include "gpu.h"

/* Products that are rounded up read a few rows past the last layer. */
size_t update_packed_bytes(const nn_layout *layout) {
    int widest = 0;
    for (size_t l = 0; l < layout->layer_count; l++)
        widest = MAX(widest, nn_stride(layout->layers[l].outputs));
    return (2 * layout->floats + (size_t)HALF_ALIGN * widest) * sizeof(uint16_t);
}

static ggsd_status launch(gpu_lane *lane, gpu_kernel *kernel, const step_job *job, size_t rows,
                          int cols) {
    const gpu_grid grid = {(unsigned)MIN(rows, UINT32_MAX), (unsigned)cols, NULL, false};
    return lane_launch(lane, kernel, &(gpu_arguments){grid, {.step = *job}});
}

ggsd_status update_pack(gpu_lane *lane, const nn_layout *layout, const float *values,
                        void *packed) {
    for (size_t l = 0; l < layout->layer_count; l++) {
        const step_job job = {
            .values = (float *)values, .packed = packed, .layer = layout->layers[l]};
        TRY(launch(lane, pack_values, &job, layer_floats(&job.layer), 1));
    }
    return GGSD_OK;
}

/* What the host writes before a step. Rates change, so a recorded step reads them from memory. */
typedef struct {
    nn_rates rates;
    step_layer layers[];
} step_header;

typedef struct {
    step_job job;
    int slots;
    float *folded, *other, *gram, *factor;
    size_t header_bytes, bytes;
} step_plan;

static float *take(step_plan *plan, char *scratch, size_t floats) {
    float *part = scratch ? (float *)(scratch + plan->bytes) : NULL;
    plan->bytes += gpu_aligned(floats * sizeof(float));
    return part;
}

/* With no scratch memory, this only measures. */
static step_plan plan_step(const nn_layout *layout, char *scratch) {
    step_plan plan = {.header_bytes =
                          sizeof(step_header) + layout->layer_count * sizeof(step_layer)};
    step_job *job = &plan.job;
    for (const nn_layer *l = layout->layers; l < layout->layers + layout->layer_count; l++)
        if (l->hidden) {
            plan.slots++;
            job->tall = MAX(job->tall, nn_stride(MAX(l->inputs, l->outputs)));
            job->narrow = MAX(job->narrow, nn_stride(MIN(l->inputs, l->outputs)));
        }
    const size_t columns = (size_t)plan.slots * job->narrow;
    plan.bytes = gpu_aligned(plan.header_bytes);
    job->square = take(&plan, scratch, 1);
    job->squares = take(&plan, scratch, (size_t)plan.slots);
    job->partial = take(&plan, scratch, MAX(columns, (size_t)FOLD * FOLD));
    job->matrices = take(&plan, scratch, columns * job->tall);
    plan.other = take(&plan, scratch, columns * job->tall);
    plan.gram = take(&plan, scratch, columns * job->narrow);
    plan.factor = take(&plan, scratch, columns * job->narrow);
    plan.folded = take(&plan, scratch, FOLD);
    return plan;
}

size_t update_scratch_bytes(const nn_layout *layout) { return plan_step(layout, NULL).bytes; }

static ggsd_status fold(gpu_lane *lane, float *to, const float *from, int rows, int cols) {
    const rows_job job = {to, from, 1, (size_t)cols, cols};
    return lane_launch(lane, sum_along_rows,
                       &(gpu_arguments){{(unsigned)rows, 1, NULL, false}, {.rows = job}});
}

/* Leaves `matrices` pointing at the result. */
static ggsd_status orthogonalise(gpu_lane *lane, step_plan *plan) {
    const int tall = plan->job.tall, n = plan->job.narrow, slots = plan->slots;
    const gpu_operand gram = {plan->gram, n, false}, factor = {plan->factor, n, false};
    for (int step = 0; step < NN_MUON_STEPS; step++) {
        float *from = plan->job.matrices, *to = plan->other;
        const gpu_operand x = {from, n, false}, flipped = {from, n, true};
        TRY(multiply(lane, &(gpu_product){n, n, tall, slots, CUDA_R_32F, flipped, x, 1, 0, NULL,
                                          plan->gram, n}));
        TRY(multiply(lane, &(gpu_product){n, n, n, slots, CUDA_R_32F, gram, gram, NN_MUON_C,
                                          NN_MUON_B, plan->gram, plan->factor, n}));
        TRY(multiply(lane, &(gpu_product){tall, n, n, slots, CUDA_R_32F, x, factor, 1, NN_MUON_A,
                                          from, to, n}));
        plan->job.matrices = to;
        plan->other = from;
    }
    return GGSD_OK;
}

static ggsd_status muon(gpu_lane *lane, step_plan *plan) {
    const step_job *job = &plan->job;
    const size_t slots = (size_t)plan->slots;
    const int entries = job->tall * job->narrow;
    TRY(CUDA(cudaMemsetAsync, job->matrices, 0, slots * entries * sizeof(float), lane->stream));
    TRY(launch(lane, muon_directions, job, job->floats, 1));
    TRY(launch(lane, muon_column_squares, job, slots, job->narrow));
    TRY(fold(lane, job->squares, job->partial, plan->slots, job->narrow));
    TRY(launch(lane, muon_shrink, job, slots, entries));
    return orthogonalise(lane, plan);
}

static ggsd_status take_step(gpu_lane *lane, const void *subject) {
    step_plan plan = *(const step_plan *)subject;
    const step_job *job = &plan.job;
    TRY(launch(lane, sum_lanes, job, (size_t)FOLD * FOLD, 1));
    TRY(fold(lane, plan.folded, job->partial, FOLD, FOLD));
    TRY(fold(lane, job->square, plan.folded, 1, FOLD));
    if (plan.slots)
        TRY(muon(lane, &plan));
    return launch(lane, move_values, job, job->floats, 1);
}

static ggsd_status write_header(gpu_lane *lane, const nn_update *update, size_t bytes) {
    step_header *header = memory_new(1, bytes);
    if (!header)
        return FAIL_MEMORY();
    header->rates = update->rates;
    for (size_t l = 0, slot = 0; l < update->layout->layer_count; l++) {
        header->layers[l] = (step_layer){update->layout->layers[l], (int)slot};
        slot += update->layout->layers[l].hidden;
    }
    const ggsd_status status = lane_write(lane, nn_flat_transfer(update->scratch, header, bytes));
    free(header);
    return status;
}

ggsd_status update_run(gpu_lane *lane, const nn_update *update, size_t lanes,
                       float *gradient_norm) {
    const step_header *header = update->scratch;
    step_plan plan = plan_step(update->layout, update->scratch);
    step_job *job = &plan.job;
    job->values = update->values;
    job->average = update->average;
    job->first_moment = update->first_moment;
    job->second_moment = update->second_moment;
    job->gradients = update->gradients;
    job->packed = update->packed;
    job->floats = update->layout->floats;
    job->lanes = (int)lanes;
    job->layer_count = (int)update->layout->layer_count;
    job->rates = &header->rates;
    job->layers = header->layers;
    TRY(write_header(lane, update, plan.header_bytes));

    KEY_ADD(replay_key(lane), (uintptr_t)take_step, (uintptr_t)header, (uintptr_t)job->values,
            (uintptr_t)job->average, (uintptr_t)job->first_moment, (uintptr_t)job->second_moment,
            (uintptr_t)job->gradients, (uintptr_t)job->packed, job->floats, job->layer_count,
            plan.slots, job->tall, job->narrow);
    TRY(replay(lane, take_step, &plan));
    float square = 0;
    TRY(lane_read(lane, nn_flat_transfer(&square, job->square, sizeof square)));
    *gradient_norm = sqrtf(square);
    return GGSD_OK;
}
