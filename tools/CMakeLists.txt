add_subdirectory(device-info)
add_subdirectory(get-intel-driver)
add_subdirectory(offload-cc)
add_subdirectory(offload-run)
