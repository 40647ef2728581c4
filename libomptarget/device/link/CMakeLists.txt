# clang looks for this name in the folder that level-zero.cfg gives it. It is
# not in bin/, where it would hide SPIRV-Tools' program of the same name.
add_executable(spirv-link
  Calls.cpp
  ControlFlow.cpp
  Doubles.cpp
  Flatten.cpp
  Integers.cpp
  Intrinsics.cpp
  Library.cpp
  Main.cpp
  Memory.cpp
  Pipeline.cpp
  Printf.cpp
  SharedVariables.cpp
  Symbols.cpp
  spirv/Builder.cpp
  spirv/Calls.cpp
  spirv/Functions.cpp
  spirv/Instructions.cpp
  spirv/Module.cpp)
set_target_properties(spirv-link PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/level-zero)
target_include_directories(spirv-link PRIVATE . ../include ${SPIRV_HEADERS_DIR})
target_compile_definitions(spirv-link PRIVATE OFFLOAD_VERSION="${PROJECT_VERSION}")
target_link_libraries(spirv-link PRIVATE OffloadDeviceLowering deps::LLVMShared)
add_dependencies(spirv-link OffloadDeviceRuntime)
