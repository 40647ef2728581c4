# The header that the code generator and the run time share.
add_library(ZePortableKernelABI INTERFACE)
target_include_directories(ZePortableKernelABI INTERFACE include)

add_subdirectory(codegen)

add_library(ZePortableCPU STATIC
  runtime/CommandCounter.cpp
  runtime/Device.cpp
  runtime/Executor.cpp
  runtime/Launcher.cpp
  runtime/Memory.cpp
  runtime/Module.cpp
  runtime/ObjectLoader.cpp
  runtime/Sharing.cpp
  runtime/Stream.cpp
  runtime/ThreadPool.cpp)
target_link_libraries(ZePortableCPU PUBLIC ZePortableBackend
  PRIVATE ZePortableKernelABI deps::LLVMObject deps::LLVMJITLink)
# Sanitizers lose track of code that switches stacks, and the switch knows no
# registers but the base architecture's.
set_source_files_properties(runtime/Executor.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
  "-fno-sanitize=all;$<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mno-avx512f>")
