# shellcheck shell=bash
# The scripts that use MPI source this file, after setup.sh.

# The Rust bindings are generated from mpi.h, which takes libclang.
ensure_mpi() {
    if ! command -v mpicc >/dev/null || ! command -v mpirun >/dev/null; then
        ensure_packages libopenmpi-dev openmpi-bin
    fi
    # Mesa brings libclang-cpp, which is another library.
    [[ $(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null) =~ libclang(-[0-9.]+)?\.so || -n ${LIBCLANG_PATH:-} ]] ||
        ensure_packages libclang-dev
}

# Usage: on_ranks RANKS PROGRAM [ARGS]
# The variables let Open MPI 4 and 5 run as root and with more ranks than cores. They also keep it from binding
# a rank to one core, on which its copy threads would take turns. Other MPI libraries ignore them.
on_ranks() {
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
        OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
        OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none \
        OMPI_MCA_orte_execute_quiet=1 mpirun -n "$@"
}
