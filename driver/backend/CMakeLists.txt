# The interface that the back ends implement and the core calls. It has only
# headers.
add_library(ZePortableBackend INTERFACE)
target_include_directories(ZePortableBackend INTERFACE .)
target_link_libraries(ZePortableBackend INTERFACE ZePortableCompilerClient
  OffloadSupport deps::LevelZero Threads::Threads)
