# The half that generates code is part of the compiler library.
add_library(ZePortableCPUCodeGen OBJECT
  codegen/AccessOrder.cpp
  codegen/CompileForCPU.cpp
  codegen/Divergence.cpp
  codegen/FaultChecks.cpp
  codegen/Fibers.cpp
  codegen/GroupFunction.cpp
  codegen/ItemCode.cpp
  codegen/ItemStorage.cpp
  codegen/Load.cpp
  codegen/Regions.cpp
  codegen/StridedLoops.cpp
  codegen/Synchronization.cpp)
target_include_directories(ZePortableCPUCodeGen PRIVATE include
  $<TARGET_PROPERTY:ze_portable_compiler,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(ZePortableCPUCodeGen PRIVATE deps::LLVMShared)
target_link_libraries(ze_portable_compiler PRIVATE ZePortableCPUCodeGen)

add_library(ZePortableCPU STATIC
  runtime/CommandCounter.cpp
  runtime/Device.cpp
  runtime/Executor.cpp
  runtime/Launcher.cpp
  runtime/Memory.cpp
  runtime/Module.cpp
  runtime/Sharing.cpp
  runtime/Stream.cpp
  runtime/ThreadPool.cpp)
target_include_directories(ZePortableCPU PRIVATE include)
target_compile_options(ZePortableCPU PRIVATE -Wthread-safety)
target_link_libraries(ZePortableCPU PUBLIC ZePortableBackend
  PRIVATE deps::LLVMObject)
# Sanitizers lose track of code that switches stacks, and the switch knows no
# registers but the base architecture's.
set_source_files_properties(runtime/Executor.cpp PROPERTIES COMPILE_OPTIONS
  "-fno-sanitize=all;$<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mno-avx512f>")
