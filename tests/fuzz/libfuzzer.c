/* libFuzzer's way in. GGSD_FUZZ_TARGET names the target. */
#include "targets.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size);

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    static fuzz_fn target;
    if (!target)
        target = fuzz_target_named(getenv("GGSD_FUZZ_TARGET"));
    target((span){data, data + size});
    return 0;
}
