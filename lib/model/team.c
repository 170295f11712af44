/* Every exchange begins with a greeting of one fixed size. So a rank that fails can send its status
 * in one, wherever the others are, and nobody waits for ever. */
#include "model/team.h"

#include "core/memory.h"

#include <string.h>
#include <sys/utsname.h>
#include <xxhash.h>

enum { STATUSES = GGSD_CANCELLED + 1 };

/* Counts travel a byte to a float, which keeps their sums exact. */
enum { GREETING_FLOATS = STATUSES + sizeof(team_counts) };

static ggsd_status exchange(team *crew, float *values, size_t count) {
    crew->parted = crew->all_reduce(values, count, crew->user) != 0;
    return crew->parted ? FAIL(GGSD_ERROR_IO, "the all-reduce between the ranks failed") : GGSD_OK;
}

static ggsd_status greet(team *crew, team_counts *counts) {
    float greeting[GREETING_FLOATS] = {0}, *bytes = greeting + STATUSES;
    for (size_t b = 0; b < sizeof *counts; b++)
        bytes[b] = (float)(counts->of[b / 8] >> b % 8 * 8 & 0xff);
    TRY(exchange(crew, greeting, GREETING_FLOATS));
    for (int status = GGSD_OK + 1; status < STATUSES; status++)
        if (greeting[status] > 0) {
            crew->parted = true;
            return FAIL((ggsd_status)status, "another rank %s",
                        status == GGSD_CANCELLED ? "was stopped before the first step" : "failed");
        }
    *counts = (team_counts){0};
    for (size_t b = 0; b < sizeof *counts; b++)
        counts->of[b / 8] += (uint64_t)bytes[b] << b % 8 * 8;
    return GGSD_OK;
}

ggsd_status team_sum(team *crew, team_counts *counts, float *values, size_t count) {
    if (!crew->all_reduce)
        return GGSD_OK;
    TRY(greet(crew, counts ? counts : &(team_counts){0}));
    return values ? exchange(crew, values, count) : GGSD_OK;
}

ggsd_status team_leave(team *crew, ggsd_status status) {
    if (status == GGSD_OK)
        return team_sum(crew, NULL, NULL, 0);
    if (crew->all_reduce && !crew->parted) {
        float greeting[GREETING_FLOATS] = {0};
        greeting[status] = 1;
        (void)crew->all_reduce(greeting, GREETING_FLOATS, crew->user);
    }
    return status;
}

ggsd_status team_follow(team *crew, team_counts *counts) {
    if (crew->rank)
        *counts = (team_counts){0};
    return team_sum(crew, counts, NULL, 0);
}

ggsd_status team_follow_floats(team *crew, float *values, size_t count) {
    if (crew->rank)
        memset(values, 0, count * sizeof *values);
    return team_sum(crew, NULL, count ? values : NULL, count);
}

ggsd_status team_count_local(team *crew, size_t *local) {
    struct utsname machine = {0};
    (void)uname(&machine);
    const float own = (float)(XXH32(machine.nodename, strlen(machine.nodename), 0) >> 8);
    float *names = NEW(float, crew->ranks);
    if (!names)
        return FAIL_MEMORY();
    names[crew->rank] = own;
    const ggsd_status status = team_sum(crew, NULL, names, crew->ranks);
    *local = 1;
    for (size_t rank = 0; rank < crew->ranks; rank++)
        *local += rank != crew->rank && names[rank] == own;
    free(names);
    return status;
}
