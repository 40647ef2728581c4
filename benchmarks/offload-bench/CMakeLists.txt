set(kernels ${PROJECT_BINARY_DIR}/share/kernels)

add_library(ze_null_launches MODULE NullLaunches.cpp)
target_include_directories(ze_null_launches PRIVATE
  ${PROJECT_SOURCE_DIR}/support/include)
target_link_libraries(ze_null_launches PRIVATE ze_portable deps::LevelZero)
target_link_options(ze_null_launches PRIVATE LINKER:--no-as-needed)

add_executable(offload-bench Counter.cpp Main.cpp Measure.cpp Rows.cpp Worker.cpp)
target_include_directories(offload-bench PRIVATE ..
  ${PROJECT_SOURCE_DIR}/support/include)
target_link_libraries(offload-bench PRIVATE OffloadExample deps::LevelZero
  deps::LLVMSupport Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(offload-bench PRIVATE
  OFFLOAD_VERSION="${PROJECT_VERSION}" UPSTREAM_DIR="${LLVM_LIBRARY_DIR}")
target_link_options(offload-bench PRIVATE
  LINKER:--gc-sections LINKER:--as-needed)
add_dependencies(offload-bench ze_null_launches ze-portable-compiler
  offload-bench-kernels offload-bench-counts)
offload_add_spirv(offload-bench Bump.cl ${kernels}/Bump.spv)
offload_add_spirv(offload-bench Hundred.cl ${kernels}/Hundred.spv)

# LLVM's CUDA plugin takes only machine code, which is for one major version.
if(CUDAToolkit_FOUND)
  add_custom_command(OUTPUT Bump.ptx
    COMMAND ${OFFLOAD_CLANG} --target=nvptx64-nvidia-cuda -march=sm_75 -O2
      -nogpulib -S ${CMAKE_CURRENT_SOURCE_DIR}/Bump.cl -o Bump.ptx
    DEPENDS Bump.cl VERBATIM)
  set(architectures 75 80 90)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND architectures 100 120)
  endif()
  foreach(number ${architectures})
    set(cubin ${kernels}/Bump.sm_${number}.cubin)
    add_custom_command(OUTPUT ${cubin}
      COMMAND ${CUDAToolkit_BIN_DIR}/ptxas -arch=sm_${number} Bump.ptx -o ${cubin}
      DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/Bump.ptx VERBATIM)
    target_sources(offload-bench PRIVATE ${cubin})
  endforeach()
endif()
