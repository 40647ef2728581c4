# offload-fc uses these too. It links LLVM's shared library, and offload-cc does not.
offload_add_layer(OffloadCompilerFlags SOURCES CommandLine.cpp Translation.cpp
  PUBLIC deps::LLVMHeaders)

add_executable(offload-cc DeviceText.cpp Main.cpp)
target_compile_definitions(offload-cc PRIVATE OFFLOAD_CLANG="${OFFLOAD_CLANG}"
  OFFLOAD_VERSION="${PROJECT_VERSION}")
target_link_libraries(offload-cc PRIVATE OffloadCompilerFlags deps::LLVMObject)
target_link_options(offload-cc PRIVATE LINKER:--gc-sections LINKER:--as-needed)
add_dependencies(offload-cc device-link OffloadFrontEnd)

# The name tells the program which language it compiles.
add_custom_command(TARGET offload-cc POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink offload-cc offload-c++
  WORKING_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} VERBATIM)
