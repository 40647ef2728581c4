# What the runtime and the driver both need. It depends on neither.
add_library(OffloadSupport STATIC Environment.cpp Files.cpp Fork.cpp RectCopy.cpp
  Settings.cpp SystemMemory.cpp Thread.cpp)
target_include_directories(OffloadSupport PUBLIC include)
target_link_libraries(OffloadSupport PUBLIC deps::LLVMSupport)

if(OFFLOAD_BUILD_TESTS)
  add_executable(settings-page SettingsPage.cpp)
  target_link_libraries(settings-page PRIVATE OffloadSupport)
  set_target_properties(settings-page PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

# The headers alone, for code on the shared LLVM, which must not also link the
# static LLVMSupport.
add_library(OffloadSupportHeaders INTERFACE)
target_include_directories(OffloadSupportHeaders INTERFACE include)

add_subdirectory(passes)
add_subdirectory(spirv)
