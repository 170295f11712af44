/* Runs a target on its corpus, without libFuzzer. Usage: replay TARGET CORPUS
 * A corpus has an input on each line, with every byte that is not printable ASCII, and %, as %XX.
 */
#include "core/memory.h"
#include "io/file.h"
#include "targets.h"

/* Exactly as long as the input, so that AddressSanitizer sees a read past its end. */
static span decode(span line) {
    size_t size = span_length(line);
    for (const char *at = line.at; at < line.end; at++)
        size -= *at == '%' ? 2 : 0;
    char *bytes = NEW(char, size);
    INSIST(bytes);
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (char)take_byte(&line);
        if (bytes[i] == '%') {
            const char digits[] = {line.at[0], line.at[1], '\0'};
            bytes[i] = (char)strtoul(digits, NULL, 16);
            line.at += 2;
        }
    }
    return (span){bytes, bytes + size};
}

int main(int count, char **words) {
    char *corpus = NULL;
    size_t size = 0, accepted = 0, refused = 0;
    INSIST(count == 3 && file_read(words[2], GGSD_MAX_FILE_BYTES, &corpus, &size) == GGSD_OK);
    const fuzz_fn target = fuzz_target_named(words[1]);
    for (span rest = {corpus, corpus + size}; span_length(rest);) {
        const span input = decode(span_take_line(&rest));
        ++*(target(input) ? &accepted : &refused);
        free((void *)input.at);
    }
    free(corpus);
    printf("%zu inputs were accepted and %zu refused\n", accepted, refused);
    return accepted && refused ? EXIT_SUCCESS : EXIT_FAILURE;
}
