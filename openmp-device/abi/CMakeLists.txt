# The names and layouts on which the front end, the link step, the device
# runtime and libomptarget agree.
add_library(OffloadDeviceABI INTERFACE)
target_include_directories(OffloadDeviceABI INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
