add_subdirectory(compiler)
add_subdirectory(cpu)
add_subdirectory(cuda)
