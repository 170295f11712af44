/* Finishing a program: its backward pass, and where each tensor lives. */
#include "core/memory.h"
#include "nn/program.h"

static bool takes_gradient(const nn_program *p, const nn_step *step, int input) {
    return nn_traits[step->op].differentiable >> input & 1 && p->values[step->in[input]].learned;
}

static void mark_learned(nn_program *p) {
    for (size_t s = 0; s < p->step_count; s++) {
        const nn_step *step = &p->steps[s];
        bool learned = step->op == NN_LINEAR;
        for (int i = 0; i < NN_MAX_INPUTS; i++)
            learned |= takes_gradient(p, step, i);
        for (int o = 0; o < NN_MAX_OUTPUTS; o++)
            p->values[step->out[o]].learned = learned && step->out[o];
    }
}

/* The first call to reach a gradient replaces it and later ones add, so none needs zeroing. */
static void write_gradient(nn_program *p, nn_step *step, int input) {
    const nn_id x = step->in[input];
    step->accumulate[input] = p->values[x].gradient != NN_NONE;
    if (!step->accumulate[input]) {
        const nn_id gradient = nn_add_value(p, p->values[x].domain, p->values[x].cols);
        p->values[x].gradient = gradient;
    }
    step->in_gradient[input] = p->values[x].gradient;
}

/* A residual's gradient is the output's. Unless it has one already, it takes over that tensor. */
static void pass_gradient(nn_program *p, nn_id residual, nn_id out) {
    if (!p->values[residual].gradient) {
        p->values[residual].gradient = p->values[out].gradient;
        return;
    }
    nn_step add = {.op = NN_COPY,
                   .backward = true,
                   .in = {residual},
                   .out = {out},
                   .out_gradient = {p->values[out].gradient}};
    write_gradient(p, &add, 0);
    nn_add_step(p, add);
}

static void add_backward_pass(nn_program *p) {
    mark_learned(p);
    nn_next_stage(p);
    for (size_t s = p->step_count; s-- > 0;) {
        nn_step step = p->steps[s];
        const nn_op_traits *traits = &nn_traits[step.op];
        if (traits->loss ? !takes_gradient(p, &step, 0) : !p->values[step.out[0]].gradient)
            continue;
        step.backward = true;
        for (int o = 0; o < NN_MAX_OUTPUTS; o++)
            step.out_gradient[o] = p->values[step.out[o]].gradient;
        for (int i = traits->residual; i < NN_MAX_INPUTS; i++)
            if (takes_gradient(p, &step, i))
                write_gradient(p, &step, i);
        nn_add_step(p, step);
        if (traits->residual && takes_gradient(p, &step, 0))
            pass_gradient(p, step.in[0], step.out[0]);
    }
}

enum { STEP_TENSORS = 2 * (NN_MAX_INPUTS + NN_MAX_OUTPUTS) };

static int list_tensors(const nn_step *step, nn_id *tensors) {
    int count = 0;
    for (int i = 0; i < NN_MAX_INPUTS; i++) {
        tensors[count++] = step->in[i];
        tensors[count++] = step->in_gradient[i];
    }
    for (int o = 0; o < NN_MAX_OUTPUTS; o++) {
        tensors[count++] = step->out[o];
        tensors[count++] = step->out_gradient[o];
    }
    return count;
}

typedef struct {
    size_t last_step;
    size_t stage; /* of its first use, counting from 1 */
    bool placed;
    nn_id next_dead; /* links the tensors whose memory is free, the latest first */
} lifetime;

static void find_lifetimes(nn_program *p, lifetime *lives) {
    nn_id tensors[STEP_TENSORS];
    for (size_t stage = 1; stage <= p->stage_count; stage++)
        for (size_t s = p->stage_start[stage - 1]; s < p->stage_start[stage]; s++)
            for (int t = list_tensors(&p->steps[s], tensors); t-- > 0;) {
                lifetime *life = &lives[tensors[t]];
                life->last_step = s;
                life->stage = life->stage ? life->stage : stage;
                /* A backward pass runs once after its forward pass; other stages repeat. */
                if (life->stage != stage && !p->training)
                    nn_keep(p, tensors[t]);
            }
}

/* Reuses the memory that was freed last, as it is the most likely to be in cache. */
static void place(nn_program *p, lifetime *lives, nn_id *dead, nn_id x) {
    nn_value *value = &p->values[x];
    lives[x].placed = true;
    for (; *dead && !value->kept; dead = &lives[*dead].next_dead) {
        const nn_value *old = &p->values[*dead];
        if (old->domain == value->domain && nn_stride(old->cols) == nn_stride(value->cols)) {
            value->column = old->column;
            *dead = lives[*dead].next_dead;
            return;
        }
    }
    value->column = p->columns[value->domain];
    p->columns[value->domain] += (size_t)nn_stride(value->cols);
}

static ggsd_status plan_memory(nn_program *p) {
    lifetime *lives = NEW(lifetime, p->value_count);
    if (!lives)
        return FAIL_MEMORY();
    find_lifetimes(p, lives);
    nn_id dead = NN_NONE, tensors[STEP_TENSORS];
    for (nn_id x = 1; x < (nn_id)p->value_count; x++)
        if (p->values[x].kept)
            place(p, lives, &dead, x);
    for (size_t s = 0; s < p->step_count; s++) {
        const int count = list_tensors(&p->steps[s], tensors);
        const nn_id result = p->steps[s].out[0];
        p->steps[s].fleeting =
            !p->training && !p->values[result].kept && lives[result].last_step == s + 1;
        for (int t = 0; t < count; t++)
            if (tensors[t] && !lives[tensors[t]].placed)
                place(p, lives, &dead, tensors[t]);
        for (int t = 0; t < count; t++) {
            lifetime *life = &lives[tensors[t]];
            if (tensors[t] && life->last_step == s && !p->values[tensors[t]].kept) {
                life->last_step = SIZE_MAX; /* a step may name a tensor twice */
                life->next_dead = dead;
                dead = tensors[t];
            }
        }
    }
    free(lives);
    return GGSD_OK;
}

ggsd_status nn_program_finish(nn_program *p) {
    TRY(p->status);
    if (p->training)
        add_backward_pass(p);
    TRY(p->status);
    p->stage_start[p->stage_count] = p->step_count;
    return plan_memory(p);
}
