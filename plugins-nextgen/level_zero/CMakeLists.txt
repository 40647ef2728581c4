# Each layer uses only those before it.
add_subdirectory(context)
add_subdirectory(program)
add_subdirectory(queue)
add_subdirectory(memory)
add_subdirectory(device)
add_subdirectory(plugin)
