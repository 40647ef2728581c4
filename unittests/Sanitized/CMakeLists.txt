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
endforeach()

# The compiler has one thread at work, so ThreadSanitizer gets the plain one.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tsan ${PROJECT_BINARY_DIR}/asan/lib)
file(CREATE_LINK ../libexec ${PROJECT_BINARY_DIR}/tsan/libexec SYMBOLIC)

# The code generators stay plain: they take long to build, and work in plain LLVM.
offload_sanitized_archive(asan ZePortablePrograms)
add_executable(ze-portable-compiler-asan EXCLUDE_FROM_ALL
  $<TARGET_OBJECTS:ze-portable-compiler> $<TARGET_OBJECTS:ZePortableCPUCodeGen>
  $<TARGET_OBJECTS:ZePortableCUDACodeGen>)
target_link_libraries(ze-portable-compiler-asan PRIVATE ZePortablePrograms-asan-code
  ZePortableCUDAMath)
target_link_options(ze-portable-compiler-asan PRIVATE -fsanitize=address,undefined
  LINKER:--build-id)
set_target_properties(ze-portable-compiler-asan PROPERTIES
  OUTPUT_NAME ze-portable-compiler LINKER_LANGUAGE CXX
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/asan/libexec/level-zero)
add_dependencies(sanitized ze-portable-compiler ze-portable-compiler-asan)

add_library(FuzzedReader MODULE EXCLUDE_FROM_ALL FuzzedReader.cpp)
target_include_directories(FuzzedReader PRIVATE
  $<TARGET_PROPERTY:ZePortablePrograms,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(FuzzedReader PRIVATE ZePortablePrograms-asan-code)
target_link_options(FuzzedReader PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(FuzzedReader PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/asan/lib)

add_executable(ParserFuzzer EXCLUDE_FROM_ALL ParserFuzzer.cpp SPIRVMutator.cpp)
foreach(library PluginLevelZero ze_portable omptarget)
  target_include_directories(ParserFuzzer PRIVATE
    $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
  target_link_libraries(ParserFuzzer PRIVATE ${library}-asan-code)
endforeach()
target_include_directories(ParserFuzzer PRIVATE ../Offload)
target_compile_definitions(ParserFuzzer PRIVATE
  READER_PATH="$<TARGET_FILE:FuzzedReader>")
target_compile_options(ParserFuzzer PRIVATE
  ${OFFLOAD_SANITIZED_FLAGS} -fsanitize=address)
target_link_options(ParserFuzzer PRIVATE -fsanitize=address,undefined,fuzzer
  LINKER:--wrap=getenv)
set_target_properties(ParserFuzzer PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/asan/bin)
add_dependencies(ParserFuzzer FuzzedReader)
add_dependencies(sanitized ParserFuzzer)
