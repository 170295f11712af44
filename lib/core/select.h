#ifndef GGSD_CORE_SELECT_H
#define GGSD_CORE_SELECT_H

#include <stdint.h>

/* Quickselect among keys that all differ: afterwards keys[rank] has that rank, and all before it
 * are smaller. The loop has no branch to mispredict. */
static inline uint64_t select_rank(uint64_t *keys, int count, int rank) {
    uint32_t chance = 1;
    for (int low = 0, high = count - 1; low < high;) {
        chance = chance * 1664525U + 1013904223U;
        const int chosen = low + (int)((uint64_t)chance * (uint32_t)(high - low + 1) >> 32);
        const uint64_t pivot = keys[chosen];
        keys[chosen] = keys[high];
        int split = low;
        for (int i = low; i < high; i++) {
            const uint64_t key = keys[i];
            keys[i] = keys[split];
            keys[split] = key;
            split += key < pivot;
        }
        keys[high] = keys[split];
        keys[split] = pivot;
        low = split <= rank ? split + 1 : low;
        high = split >= rank ? split - 1 : high;
    }
    return keys[rank];
}

#endif
