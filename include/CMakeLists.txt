add_library(OffloadHeaders INTERFACE)
target_include_directories(OffloadHeaders INTERFACE .)
target_link_libraries(OffloadHeaders INTERFACE deps::OffloadAPI)
