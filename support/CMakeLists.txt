# What the runtime and the driver both need. It depends on neither.
add_library(OffloadSupport STATIC Environment.cpp RectCopy.cpp SystemMemory.cpp)
target_include_directories(OffloadSupport PUBLIC include)
target_link_libraries(OffloadSupport PUBLIC deps::LLVMSupport)

add_subdirectory(passes)
