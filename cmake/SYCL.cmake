# The optional SYCL compiler: the adapter needs its ur_api.h, and the adapter's
# tests and benchmark need icpx.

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
set(ur_functions)
if(EXISTS ${ur_include}/ur_api_funcs.def)
  file(STRINGS ${ur_include}/ur_api_funcs.def ur_functions REGEX "^_UR_API")
endif()
list(LENGTH ur_functions ur_count)
if(NOT ur_count EQUAL 220)
  set(severity WARNING)
  if(OFFLOAD_SYCL_ROOT)
    set(severity FATAL_ERROR)
  endif()
  message(${severity} "The SYCL adapter is not built: it needs the Unified Runtime "
    "of DPC++ 2025.3, and ${ur_include} has another.")
  return()
endif()

# Last in the search, as such a prefix has copies of other headers too.
add_library(deps::UnifiedRuntime INTERFACE IMPORTED)
target_compile_options(deps::UnifiedRuntime INTERFACE -idirafter${ur_include})

cmake_path(SET OFFLOAD_SYCL_LIBRARIES NORMALIZE ${ur_include}/../lib)
find_program(OFFLOAD_ICPX icpx NO_CACHE NO_DEFAULT_PATH PATHS ${ur_include}/../bin)

# offload_add_sycl_program(<name> <folder> SOURCES <source>... [FLAGS <flag>...])
# Has icpx compile the sources as one file, as SYCL's headers take seconds.
function(offload_add_sycl_program name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;FLAGS")
  set(warnings -Wall -Wextra -Wno-missing-field-initializers -Wno-deprecated-declarations)
  list(TRANSFORM arg_SOURCES REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n"
    OUTPUT_VARIABLE lines)
  string(JOIN "" lines ${lines})
  set(all ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${all} CONTENT "${lines}")
  file(GLOB headers *.h)
  add_custom_command(OUTPUT ${folder}/${name}
    COMMAND ${OFFLOAD_ICPX} -fsycl -std=c++20 ${warnings} ${all} ${arg_FLAGS}
      -Wl,-rpath,$ORIGIN:${OFFLOAD_SYCL_LIBRARIES} -o ${folder}/${name}
    DEPENDS ${all} ${arg_SOURCES} ${headers} ${OFFLOAD_ICPX} VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${folder}/${name})
  add_dependencies(${name} ur_adapter_offload)

  # Never built: this tells clang-tidy and editors how to read the host's side.
  add_library(${name}-host OBJECT EXCLUDE_FROM_ALL ${arg_SOURCES})
  target_link_libraries(${name}-host PRIVATE deps::UnifiedRuntime)
  target_compile_options(${name}-host PRIVATE ${warnings} -Wno-unknown-attributes
    -DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING)
  set_target_properties(${name}-host PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
endfunction()
