# The target `sanitized` builds what the tests in test/Faults need beyond
# `all`. In a build that is sanitized as a whole it builds nothing.
add_custom_target(sanitized)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize=)
  return()
endif()

include(OffloadSanitized)
foreach(kind asan tsan)
  foreach(library omptarget LLVMOffload ze_portable)
    offload_sanitized_library(${kind} ${library})
    add_dependencies(sanitized ${library}-${kind})
  endforeach()
  # The compiler looks for libclc beside itself.
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${kind}/lib)
  configure_file(${OFFLOAD_LIBCLC} ${PROJECT_BINARY_DIR}/${kind}/lib COPYONLY)
endforeach()

# The compiler's calls share next to nothing, so ThreadSanitizer gets the plain one.
offload_sanitized_library(asan ze_portable_compiler)
file(CREATE_LINK ../../lib/libze_portable_compiler.so
  ${PROJECT_BINARY_DIR}/tsan/lib/libze_portable_compiler.so SYMBOLIC)

add_executable(ParserFuzzer EXCLUDE_FROM_ALL ParserFuzzer.cpp SPIRVMutator.cpp)
foreach(library PluginLevelZero ze_portable omptarget)
  target_include_directories(ParserFuzzer PRIVATE
    $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
  target_link_libraries(ParserFuzzer PRIVATE ${library}-asan-code)
endforeach()
target_include_directories(ParserFuzzer PRIVATE ../Offload)
target_compile_definitions(ParserFuzzer PRIVATE
  COMPILER_PATH="$<TARGET_FILE:ze_portable_compiler-asan>")
target_compile_options(ParserFuzzer PRIVATE
  ${OFFLOAD_SANITIZED_FLAGS} -fsanitize=address)
target_link_options(ParserFuzzer PRIVATE -fsanitize=address,undefined,fuzzer
  LINKER:--wrap=getenv)
set_target_properties(ParserFuzzer PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/asan/bin)
add_dependencies(ParserFuzzer ze_portable_compiler-asan)
add_dependencies(sanitized ParserFuzzer)
