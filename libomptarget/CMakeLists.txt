find_library(OFFLOAD_LIBOMP omp PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)

# Each layer uses only the layers before it. See docs/internals/libomptarget.md.
add_subdirectory(base)
add_subdirectory(device)
add_subdirectory(diagnostics)
add_subdirectory(mapping)
add_subdirectory(launch)
add_subdirectory(registry)
add_subdirectory(api)
