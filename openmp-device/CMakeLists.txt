configure_file(level-zero.cfg ${PROJECT_BINARY_DIR}/share/level-zero.cfg COPYONLY)

add_subdirectory(abi)
add_subdirectory(frontend)
add_subdirectory(hlfir)
add_subdirectory(runtime)
add_subdirectory(passes)
add_subdirectory(spirv-writer)
