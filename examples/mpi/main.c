/* `ggsd train` on every rank of an MPI job. This is all the MPI that training needs. */
#include "../ggsd/help.h"
#include "../ggsd/output.h"
#include "../ggsd/train.h"

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_BYTES = 1024 };

static int all_reduce(float *values, size_t count, void *user) {
    (void)user;
    return MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD) !=
           MPI_SUCCESS;
}

static ggsd_status run(char **words, int rank, int ranks) {
    if (arguments_ask_for_help(words)) {
        if (!rank)
            help_print_command(&train_command);
        return GGSD_OK;
    }
    if (!words[0] || strcmp(words[0], "train") != 0)
        return COMPLAIN(GGSD_ERROR_ARGUMENT,
                        "usage: mpirun -n RANKS ggsd-mpi train DATA -o MODEL.h5");
    const ggsd_status status = arguments_parse(&train_command, words + 1);
    return status == GGSD_OK
               ? train_as_rank((uint32_t)rank, (uint32_t)ranks, ranks > 1 ? all_reduce : NULL)
               : status;
}

/* Only the first rank speaks, unless another has failed for a cause of its own. */
static void report_own_failure(ggsd_status status, int rank) {
    char first[MESSAGE_BYTES];
    (void)snprintf(first, sizeof first, "%s", ggsd_last_error());
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
    const char *own = ggsd_last_error();
    mute(false);
    if (rank && status != GGSD_OK && *own && strcmp(own, first) != 0 &&
        !strstr(own, "another rank"))
        say("rank %d: %s", rank, own);
}

int main(int argc, char **argv) {
    int provided = 0, rank = 0, ranks = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    (void)signal(SIGXFSZ, SIG_IGN);
    mute(rank != 0);
    const ggsd_status status = run(argv + (argc > 0), rank, ranks);
    report_own_failure(status, rank);
    /* A rank that left with a failure would get the first one killed while it saves the model. */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return status == GGSD_OK ? EXIT_SUCCESS : status == GGSD_ERROR_ARGUMENT ? 2 : EXIT_FAILURE;
}
