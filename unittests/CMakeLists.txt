find_package(GTest REQUIRED CONFIG)

# Test programs stand beside the kernels that they load, and find them from
# their own path, so that the folder can move to another machine.
set(OFFLOAD_UNITTEST_DIR ${PROJECT_BINARY_DIR}/unittests/bin)

# offload_add_unittest(<name> <source>...)
function(offload_add_unittest name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gmock_main)
  # GoogleTest's macros take several times as long to optimise as to run.
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${OFFLOAD_UNITTEST_DIR})
endfunction()

add_subdirectory(Driver)
add_subdirectory(Kernels)
add_subdirectory(Cuda)
add_subdirectory(Memory)
add_subdirectory(Offload)
add_subdirectory(OpenMP)
add_subdirectory(Queue)
add_subdirectory(Sanitized)
add_subdirectory(Simulator)
add_subdirectory(Support)
add_subdirectory(SYCL)
