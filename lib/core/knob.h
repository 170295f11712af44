#include <stdlib.h>
#define KNOB(name, fallback)                                                                       \
    ({                                                                                             \
        static double v_;                                                                          \
        static int r_;                                                                             \
        if (!r_) {                                                                                 \
            const char *s_ = getenv(name);                                                         \
            v_ = s_ ? atof(s_) : (fallback);                                                       \
            r_ = 1;                                                                                \
        }                                                                                          \
        v_;                                                                                        \
    })
