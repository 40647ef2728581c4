add_executable(llvm-offload-device-info DeviceInfo.cpp Report.cpp)
target_link_libraries(llvm-offload-device-info
  PRIVATE LLVMOffload deps::LLVMSupport)
target_compile_definitions(llvm-offload-device-info
  PRIVATE OFFLOAD_VERSION="${PROJECT_VERSION}")
target_link_options(llvm-offload-device-info
  PRIVATE LINKER:--gc-sections LINKER:--as-needed)
