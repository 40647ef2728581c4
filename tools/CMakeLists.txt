add_subdirectory(device-info)
