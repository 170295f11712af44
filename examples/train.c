/* Trains on a file of graphs for a few seconds and saves the model.
 *     cc train.c $(pkg-config --cflags --libs ggsd) && ./a.out graphs.g6 model.h5 */
#include <ggsd.h>
#include <stdio.h>

static int show_progress(const ggsd_progress *progress, void *user) {
    fprintf(user, "\r%3.0f%%", 100 * progress->done);
    return 0; /* anything else stops the run, with the best model so far */
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s GRAPHS MODEL.h5\n", argv[0]);
        return 2;
    }
    ggsd_train_options options;
    ggsd_train_options_init(&options, sizeof options);
    options.seconds = 2; /* a good model takes minutes */
    options.progress = show_progress;
    options.user = stderr;

    ggsd_graph_set *graphs = NULL;
    ggsd_model *model = NULL;
    const int failed = ggsd_file_check_output(argv[2], GGSD_FILE_MODEL) != GGSD_OK ||
                       ggsd_graph_set_read(argv[1], NULL, &graphs) != GGSD_OK ||
                       ggsd_model_train(graphs, &options, &model) != GGSD_OK ||
                       ggsd_model_save(model, argv[2]) != GGSD_OK;
    fprintf(stderr, "\n%s\n", failed ? ggsd_last_error() : "saved");
    ggsd_model_free(model);
    ggsd_graph_set_free(graphs);
    return failed;
}
