add_executable(device-link Compile.cpp Main.cpp Resolver.cpp)
# clang looks for the name spirv-link in the folder that level-zero.cfg gives it.
# The program is not in bin/, where it would hide SPIRV-Tools' own spirv-link.
set_target_properties(device-link PROPERTIES OUTPUT_NAME spirv-link
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/level-zero)
target_compile_definitions(device-link PRIVATE OFFLOAD_VERSION="${PROJECT_VERSION}")
add_dependencies(device-link linker-wrapper)
target_link_libraries(device-link PRIVATE
  OffloadLinkPasses OffloadSPIRVWriter OffloadSupportHeaders)
