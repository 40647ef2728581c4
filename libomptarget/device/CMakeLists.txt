configure_file(level-zero.cfg ${PROJECT_BINARY_DIR}/share/level-zero.cfg COPYONLY)

add_subdirectory(runtime)
add_subdirectory(lowering)
add_subdirectory(link)
