add_executable(llvm-offload-device-info DeviceInfo.cpp Doctor.cpp Report.cpp)
target_link_libraries(llvm-offload-device-info
  PRIVATE LLVMOffload OffloadSupport Threads::Threads)
target_compile_definitions(llvm-offload-device-info
  PRIVATE OFFLOAD_VERSION="${PROJECT_VERSION}")
target_link_options(llvm-offload-device-info
  PRIVATE LINKER:--gc-sections LINKER:--as-needed)

offload_embed_spirv(llvm-offload-device-info Probe.cl ProbeSPIRV)
add_custom_command(OUTPUT Probe.so
  COMMAND ${OFFLOAD_CLANG} -O1 -shared -nostdlib -s -x c
    ${CMAKE_CURRENT_SOURCE_DIR}/Probe.cl -o Probe.so
  DEPENDS Probe.cl VERBATIM)
offload_embed(llvm-offload-device-info ${CMAKE_CURRENT_BINARY_DIR}/Probe.so ProbeHost)
