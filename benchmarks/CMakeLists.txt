find_package(OpenMP REQUIRED COMPONENTS CXX)

add_executable(benchmark-kernels Kernels.cpp OffloadRunner.cpp OpenMPRunner.cpp)
target_link_libraries(benchmark-kernels PRIVATE OffloadExample
  OpenMP::OpenMP_CXX)
# The JIT compiles for this processor, so the loop beside it may too.
set_source_files_properties(OpenMPRunner.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native")
offload_add_spirv(benchmark-kernels Triad.cl
  ${PROJECT_BINARY_DIR}/share/kernels/Triad.spv)
# It loads the example's module.
add_dependencies(benchmark-kernels example-matrix-product)

# Only the comparison on an NVIDIA GPU needs the CUDA toolkit.
find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  add_custom_command(OUTPUT CudaRunner.o
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O3 -arch=all-major
      -Xcompiler=-fPIC -c ${CMAKE_CURRENT_SOURCE_DIR}/CudaRunner.cu
      -o CudaRunner.o
    DEPENDS CudaRunner.cu Runner.h VERBATIM)
  target_sources(benchmark-kernels PRIVATE CudaRunner.o)
  target_compile_definitions(benchmark-kernels PRIVATE BENCHMARK_HAS_CUDA)
  target_link_libraries(benchmark-kernels PRIVATE CUDA::cudart_static)
endif()
