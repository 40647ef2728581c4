# Second builds of the libraries, each under a sanitizer, from the targets of
# the ordinary build. The ordinary test programs run on them: that costs a
# fraction of building everything again. None is part of `all`.

# Unoptimised, since that compiles fastest, and with the assertions of LLVM's
# and the standard library's headers.
set(OFFLOAD_SANITIZED_FLAGS -O0 -gline-tables-only -UNDEBUG -D_GLIBCXX_ASSERTIONS)
# The checks for null and alignment would double the time to compile. Coverage
# is for the fuzzer.
set(OFFLOAD_asan_FLAGS -fsanitize=address,undefined -fno-sanitize-recover=all
  -fno-sanitize=vptr,function,enum,null,alignment,object-size
  -fsanitize-address-outline-instrumentation -fsanitize-address-use-after-return=never
  -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
# The load test counts calls of functions.
set(OFFLOAD_tsan_FLAGS -fsanitize=thread -finstrument-functions-after-inlining)

# Parsing these is half the work of a file.
foreach(kind asan tsan)
  file(CONFIGURE OUTPUT Empty.cpp CONTENT "")
  add_library(headers-${kind} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/Empty.cpp)
  target_link_libraries(headers-${kind} PRIVATE deps::LLVMHeaders)
  target_compile_options(headers-${kind} PRIVATE
    ${OFFLOAD_SANITIZED_FLAGS} ${OFFLOAD_${kind}_FLAGS})
  target_precompile_headers(headers-${kind} PRIVATE
    <condition_variable> <deque> <map> <shared_mutex> <thread> <variant>
    <llvm/ADT/DenseMap.h> <llvm/ADT/FunctionExtras.h> <llvm/ADT/StringExtras.h>
    <llvm/ADT/StringSet.h> <llvm/Support/Error.h>)
endforeach()

# offload_sanitized_archive(<asan|tsan> <library>)
# Defines <library>-<kind>-code, a static library of the same sources, and the
# same for each library of ours that it contains.
function(offload_sanitized_archive kind target)
  set(copy ${target}-${kind}-code)
  if(TARGET ${copy})
    return()
  endif()
  add_library(${copy} STATIC EXCLUDE_FROM_ALL)
  get_property(batch TARGET ${target} PROPERTY UNITY_BUILD_BATCH_SIZE)
  set_property(TARGET ${copy} PROPERTY UNITY_BUILD_BATCH_SIZE ${batch})
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    if(NOT source MATCHES "\\.cpp$")
      # It is generated, by the ordinary target.
      add_dependencies(${copy} ${target})
      continue()
    endif()
    target_sources(${copy} PRIVATE ${source})
    foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS SKIP_UNITY_BUILD_INCLUSION)
      get_property(value SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY ${property})
      if(value)
        set_property(SOURCE ${source} PROPERTY ${property} ${value})
        set_property(SOURCE ${source} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
      endif()
    endforeach()
  endforeach()
  target_include_directories(${copy} PRIVATE
    $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${copy} PRIVATE
    $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  target_compile_options(${copy} PRIVATE
    ${OFFLOAD_SANITIZED_FLAGS} ${OFFLOAD_${kind}_FLAGS})
  target_precompile_headers(${copy} REUSE_FROM headers-${kind})

  get_property(pending TARGET ${target} PROPERTY LINK_LIBRARIES)
  while(pending)
    list(POP_FRONT pending library)
    if(library MATCHES "^::@")
      # CMake's mark of a library that another folder added.
      continue()
    elseif(TARGET ${library})
      get_target_property(imported ${library} IMPORTED)
      get_target_property(type ${library} TYPE)
      if(imported)
        # It stays as it is.
      elseif(type STREQUAL INTERFACE_LIBRARY)
        get_property(more TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
        list(APPEND pending ${more})
        # It may stand for generated headers.
        add_dependencies(${copy} ${library})
        continue()
      elseif(type STREQUAL OBJECT_LIBRARY)
        # A code generator, which takes long to build and works in plain LLVM.
        set(library $<TARGET_OBJECTS:${library}>)
      elseif(type STREQUAL SHARED_LIBRARY)
        offload_sanitized_library(${kind} ${library})
        set(library ${library}-${kind})
      else()
        offload_sanitized_archive(${kind} ${library})
        set(library ${library}-${kind}-code)
      endif()
    endif()
    target_link_libraries(${copy} PUBLIC ${library})
  endwhile()
endfunction()

# offload_sanitized_library(<asan|tsan> <shared library>)
# Defines <library>-<kind>, which stands in <kind>/lib under the same name. The
# process must have loaded the sanitizer's runtime first.
function(offload_sanitized_library kind target)
  set(copy ${target}-${kind})
  if(TARGET ${copy})
    return()
  endif()
  offload_sanitized_archive(${kind} ${target})
  add_library(${copy} SHARED EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${copy}-code>)
  target_link_libraries(${copy} PRIVATE ${copy}-code)
  set_target_properties(${copy} PROPERTIES OUTPUT_NAME ${target}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${kind}/lib)
  foreach(property SOVERSION LINK_OPTIONS LINK_DEPENDS)
    get_property(value TARGET ${target} PROPERTY ${property})
    if(value)
      set_property(TARGET ${copy} PROPERTY ${property} ${value})
    endif()
  endforeach()
endfunction()
