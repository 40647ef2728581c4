# The header that the code generator and the run time share.
add_library(ZePortablePTXImage INTERFACE)
target_include_directories(ZePortablePTXImage INTERFACE include)

add_subdirectory(math)
add_subdirectory(codegen)
add_subdirectory(runtime)
