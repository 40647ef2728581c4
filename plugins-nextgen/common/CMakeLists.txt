# Each layer uses only those before it.
add_subdirectory(binary)
add_subdirectory(interface)
add_subdirectory(queue)
add_subdirectory(memory)
add_subdirectory(ipc)

add_library(PluginCommon INTERFACE)
target_link_libraries(PluginCommon INTERFACE PluginIpc)
