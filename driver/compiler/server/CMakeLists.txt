# The compiler's process.
add_executable(ze-portable-compiler Main.cpp Requests.cpp)
target_compile_definitions(ze-portable-compiler PRIVATE
  OFFLOAD_VERSION="${PROJECT_VERSION}")
target_link_libraries(ze-portable-compiler PRIVATE ZePortablePrograms
  ZePortableCPUCodeGen ZePortableCUDACodeGen Threads::Threads)
# Native binaries name the compiler that made their code by its build id.
target_link_options(ze-portable-compiler PRIVATE LINKER:--build-id
  LINKER:--gc-sections LINKER:--as-needed)
set_target_properties(ze-portable-compiler PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/level-zero)
