add_subdirectory(device-info)
add_subdirectory(offload-cc)
add_subdirectory(offload-run)
