add_executable(linker-wrapper Dependencies.cpp DeviceInputs.cpp DeviceLink.cpp
  LinkCommand.cpp Main.cpp Workspace.cpp)
# clang looks for this name in the folder that level-zero.cfg gives it with -B.
set_target_properties(linker-wrapper PROPERTIES OUTPUT_NAME clang-linker-wrapper
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/level-zero)
target_compile_definitions(linker-wrapper PRIVATE OFFLOAD_CLANG="${OFFLOAD_CLANG}"
  OFFLOAD_VERSION="${PROJECT_VERSION}")
target_link_libraries(linker-wrapper PRIVATE
  OffloadCompilerFlags OffloadDeviceABI deps::LLVMObject)
target_link_options(linker-wrapper PRIVATE LINKER:--gc-sections LINKER:--as-needed)
