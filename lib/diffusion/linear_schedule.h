/* The published noise schedule: 1,000 steps whose variances rise linearly. Step i is the time
 * t = i / 1000. */
#ifndef GGSD_DIFFUSION_LINEAR_SCHEDULE_H
#define GGSD_DIFFUSION_LINEAR_SCHEDULE_H

#include <stdbool.h>

enum { LINEAR_STEPS = 1000 };

/* The time of the step that is nearest to t. */
float linear_nearest_time(float t);

/* The share of the variance that is still the clean spectrum's at that step: alpha bar. */
double linear_signal(float t);

/* state, predicted and fresh weigh the state, the noise that is predicted in it, and new noise. */
typedef struct {
    float state, predicted, fresh;
} linear_move;

/* A step back from t to `after`: DDPM's if `ancestral`, and otherwise DDIM's. */
linear_move linear_step_back(float t, float after, bool ancestral);

#endif
