add_subdirectory(compiler)

# Backend.h and what it includes. Each back end is a static library that links
# this: ZePortableCPU and ZePortableCUDA.
add_library(ZePortableBackend INTERFACE)
target_include_directories(ZePortableBackend INTERFACE .)
target_link_libraries(ZePortableBackend INTERFACE ZePortableCompilerClient
  OffloadSupport deps::LevelZero Threads::Threads)

add_subdirectory(cpu)
add_subdirectory(cuda)
