add_library(OffloadExample INTERFACE)
target_include_directories(OffloadExample INTERFACE .)
target_link_libraries(OffloadExample INTERFACE LevelZeroOffload::Offload)

# <file>.cpp becomes bin/example-<name>, and <file>.cl the module that it loads.
function(add_example name file)
  add_executable(example-${name} ${file}.cpp)
  target_link_libraries(example-${name} PRIVATE OffloadExample)
  offload_add_spirv(example-${name} ${file}.cl
    ${PROJECT_BINARY_DIR}/share/kernels/${file}.spv)
endfunction()

add_example(vector-add VectorAdd)
add_example(matrix-product MatrixProduct)
add_example(reduction Reduction)

add_executable(example-saxpy starter/Saxpy.c)
target_link_libraries(example-saxpy PRIVATE LevelZeroOffload::Offload)
offload_embed_spirv(example-saxpy starter/Saxpy.cl SaxpyModule)

function(add_openmp_example name source)
  add_executable(example-${name} ${source})
  target_link_libraries(example-${name} PRIVATE m ${ARGN})
  offload_enable_openmp(example-${name})
endfunction()

add_openmp_example(jacobi Jacobi.c)
add_openmp_example(nbody NBody.cpp)

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_openmp_example(jacobi-mpi JacobiMPI.c MPI::MPI_C)
endif()
