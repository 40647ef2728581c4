set(OFFLOAD_SYCL_ROOT "" CACHE PATH
  "The prefix of a SYCL compiler, whose ur_api.h the adapter needs")
find_path(ur_include ur_api.h NO_CACHE
  HINTS ${OFFLOAD_SYCL_ROOT} ENV CMPLR_ROOT PATH_SUFFIXES include)
if(NOT ur_include)
  if(OFFLOAD_SYCL_ROOT)
    message(FATAL_ERROR "OFFLOAD_SYCL_ROOT: ${OFFLOAD_SYCL_ROOT} has no include/ur_api.h")
  endif()
  return()
endif()

# Several releases call their API 0.12, but differ in their functions.
if(EXISTS ${ur_include}/ur_api_funcs.def)
  file(STRINGS ${ur_include}/ur_api_funcs.def functions REGEX "^_UR_API")
endif()
list(LENGTH functions count)
if(NOT count EQUAL 220)
  message(WARNING "The SYCL adapter is not built: it needs the Unified Runtime "
    "of DPC++ 2025.3, and ${ur_include} has another.")
  return()
endif()

# Last in the search, as such a prefix has copies of other headers too.
add_library(deps::UnifiedRuntime INTERFACE IMPORTED GLOBAL)
target_compile_options(deps::UnifiedRuntime INTERFACE -idirafter${ur_include})

add_library(ur_adapter_offload SHARED
  Adapter.cpp
  Buffer.cpp
  Context.cpp
  Device.cpp
  DeviceInfo.cpp
  Entry.cpp
  Errors.cpp
  Event.cpp
  Image.cpp
  Kernel.cpp
  Launch.cpp
  Memory.cpp
  Program.cpp
  ProgramAPI.cpp
  Queue.cpp
  Sampler.cpp
  Storage.cpp
  USM.cpp)
target_link_libraries(ur_adapter_offload PRIVATE
  LLVMOffload deps::LLVMSupport deps::LevelZero deps::UnifiedRuntime)
set_target_properties(ur_adapter_offload PROPERTIES SOVERSION 0)
offload_export_only(ur_adapter_offload exports.map)
# liboffload's threads keep pointers to our callbacks.
target_link_options(ur_adapter_offload PRIVATE LINKER:-z,nodelete)
