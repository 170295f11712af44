#include "core/sort.h"

#include <stdlib.h>

static int ascending(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

void sort_doubles(double *values, size_t count) { qsort(values, count, sizeof *values, ascending); }
