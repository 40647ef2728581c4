# The adapter as the stock loader and the stock SYCL runtime use it.
if(NOT TARGET ur_adapter_offload OR NOT OFFLOAD_ICPX)
  return()
endif()

offload_add_unittest(URTests Direct.cpp)
target_link_libraries(URTests PRIVATE deps::LevelZero deps::UnifiedRuntime
  ${OFFLOAD_SYCL_LIBRARIES}/libur_loader.so)
offload_embed_spirv(URTests Kernels.cl KernelsIL)
offload_embed_spirv(URTests Importer.cl ImporterIL)
add_dependencies(URTests ur_adapter_offload)

# A program of icpx cannot open libraries that need clang 22's sanitizers.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  return()
endif()

add_library(SYCLPeer MODULE Peer.cpp)
target_link_libraries(SYCLPeer PRIVATE LLVMOffload)
offload_enable_openmp(SYCLPeer)
offload_embed_spirv(SYCLPeer Kernels.cl KernelsIL)
set_target_properties(SYCLPeer PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${OFFLOAD_UNITTEST_DIR})

# Each kernel has its own module, as one of them must fail to build.
offload_add_sycl_program(SYCLTests ${OFFLOAD_UNITTEST_DIR}
  SOURCES Buffers.cpp Devices.cpp Errors.cpp Images.cpp Kernels.cpp Native.cpp
    Programs.cpp Queues.cpp Sharing.cpp USM.cpp
  FLAGS -fsycl-device-code-split=per_kernel -Xarch_host -O0 -lgtest_main -lgtest)
add_dependencies(SYCLTests SYCLPeer)
