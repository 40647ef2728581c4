add_library(OffloadExample INTERFACE)
target_include_directories(OffloadExample INTERFACE .)
target_link_libraries(OffloadExample INTERFACE LLVMOffload deps::OffloadAPI)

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

offload_add_openmp(example-jacobi Jacobi.c)
offload_add_openmp(example-nbody NBody.cpp)
