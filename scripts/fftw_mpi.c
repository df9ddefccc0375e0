// Build: mpicc -O2 scripts/fftw_mpi.c -lfftw3f_mpi -lfftw3f -lm -o fftw_mpi
// Usage: mpirun -n RANKS fftw_mpi [EDGE]
// Times FFTW-MPI's C2C of a cube in f32, as crates/wgfft-mpi/benches/cube.rs times wgfft's.

#include <fftw3-mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 7 };

static int compare(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median_seconds(ptrdiff_t edge, unsigned flags) {
    ptrdiff_t planes, first_plane;
    ptrdiff_t count =
        fftwf_mpi_local_size_3d(edge, edge, edge, MPI_COMM_WORLD, &planes, &first_plane);
    fftwf_complex *input = fftwf_alloc_complex(count), *output = fftwf_alloc_complex(count);
    fftwf_plan plan = fftwf_mpi_plan_dft_3d(edge, edge, edge, input, output, MPI_COMM_WORLD,
                                            FFTW_FORWARD, FFTW_MEASURE | flags);
    // Planning overwrites the input.
    for (ptrdiff_t i = 0; i < count; i++) {
        input[i][0] = (float)drand48() - 0.5f;
        input[i][1] = (float)drand48() - 0.5f;
    }
    double seconds[RUNS];
    for (int run = 0; run < RUNS; run++) {
        MPI_Barrier(MPI_COMM_WORLD);
        double start = MPI_Wtime();
        fftwf_execute(plan);
        MPI_Barrier(MPI_COMM_WORLD);
        seconds[run] = MPI_Wtime() - start;
    }
    fftwf_destroy_plan(plan);
    fftwf_free(input);
    fftwf_free(output);
    qsort(seconds, RUNS, sizeof *seconds, compare);
    return seconds[RUNS / 2];
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    fftwf_mpi_init();
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    ptrdiff_t edge = argc > 1 ? atol(argv[1]) : 512;
    double slabs = median_seconds(edge, 0);
    double transposed = median_seconds(edge, FFTW_MPI_TRANSPOSED_OUT);
    if (rank == 0) {
        printf("fftw\tslabs\t%.1f ms\nfftw\ttransposed\t%.1f ms\n", 1e3 * slabs, 1e3 * transposed);
    }
    return MPI_Finalize();
}
