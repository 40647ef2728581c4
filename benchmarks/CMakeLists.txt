find_package(OpenMP REQUIRED COMPONENTS CXX)

add_executable(offload-bench-kernels Kernels.cpp OffloadRunner.cpp
  OpenMPRunner.cpp PoCLRunner.cpp)
set_target_properties(offload-bench-kernels PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
target_link_libraries(offload-bench-kernels PRIVATE OffloadExample
  OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
# The JIT compiles for this processor, so the loop beside it may too.
set_source_files_properties(OpenMPRunner.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native")
offload_add_spirv(offload-bench-kernels Triad.cl
  ${PROJECT_BINARY_DIR}/share/kernels/Triad.spv)
# It loads the example's module.
add_dependencies(offload-bench-kernels example-matrix-product)

add_executable(benchmark-openmp LoopForms.cpp OpenMPLoops.cpp)
# The JIT compiles for this processor, so the host's loops may too.
set_source_files_properties(LoopForms.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-Xarch_host;-march=native;-Wno-pass-failed")
offload_enable_openmp(benchmark-openmp)
target_compile_definitions(benchmark-openmp PRIVATE
  OFFLOAD_VERSION="${PROJECT_VERSION}")

add_executable(offload-bench-counts CountedKernels.cpp)
set_target_properties(offload-bench-counts PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
target_link_libraries(offload-bench-counts PRIVATE OffloadExample deps::LevelZero)
offload_enable_openmp(offload-bench-counts)
configure_file(CountedKernels.cl ${PROJECT_BINARY_DIR}/share/kernels/ COPYONLY)

# Only the comparison on an NVIDIA GPU needs the CUDA toolkit.
find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  foreach(name CudaRunner CudaLoops)
    add_custom_command(OUTPUT ${name}.o
      COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O3 -arch=all-major
        -Xcompiler=-fPIC -c ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu -o ${name}.o
      DEPENDS ${name}.cu Runner.h Loops.h VERBATIM)
  endforeach()
  target_sources(offload-bench-kernels PRIVATE CudaRunner.o)
  target_sources(benchmark-openmp PRIVATE CudaLoops.o)
  foreach(program offload-bench-kernels benchmark-openmp)
    target_compile_definitions(${program} PRIVATE BENCHMARK_HAS_CUDA)
    target_link_libraries(${program} PRIVATE CUDA::cudart_static)
  endforeach()
endif()

# For the host plugin, so that LD_LIBRARY_PATH can put LLVM's runtime under it.
set(overhead ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/benchmark-openmp-overhead)
add_custom_command(OUTPUT ${overhead}
  COMMAND ${OFFLOAD_CLANG} -O2 -fopenmp -fopenmp-targets=${LLVM_HOST_TRIPLE}
    "-DLLVM_LIBRARY_DIR=\"${LLVM_LIBRARY_DIR}\""
    "-DOFFLOAD_VERSION=\"${PROJECT_VERSION}\""
    ${CMAKE_CURRENT_SOURCE_DIR}/OpenMPOverhead.c
    -Wl,-rpath,${CMAKE_LIBRARY_OUTPUT_DIRECTORY} -o ${overhead}
  DEPENDS OpenMPOverhead.c VERBATIM)
add_custom_target(benchmark-openmp-overhead ALL DEPENDS ${overhead})

if(OFFLOAD_ICPX)
  offload_add_sycl_program(benchmark-sycl-overhead ${PROJECT_BINARY_DIR}/libexec
    SOURCES SYCLOverhead.cpp)
endif()

add_subdirectory(offload-bench)
