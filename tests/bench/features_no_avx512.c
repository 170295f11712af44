/* Hides AVX-512 from a copy of the library. The loader picks each CLONED function by what libgcc
 * found out about the processor, and no environment variable changes that. The linker sends the
 * calls that ask libgcc here. */

enum { AVX512F = 1 << 15 };

extern struct { unsigned vendor, type, subtype, features; } processor __asm__("__cpu_model");

int examine_processor(void) __asm__("__real___cpu_indicator_init");
int examine_and_hide(void) __asm__("__wrap___cpu_indicator_init");

int examine_and_hide(void) {
    const int outcome = examine_processor();
    processor.features &= ~(unsigned)AVX512F;
    return outcome;
}
