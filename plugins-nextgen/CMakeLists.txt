add_subdirectory(common)
add_subdirectory(host)
add_subdirectory(level_zero)
