# The table of API functions, and the C++ that is generated from it. The public
# header and the reference page are committed; see generate.py.

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_program(OFFLOAD_TABLEGEN llvm-tblgen PATHS ${LLVM_TOOLS_BINARY_DIR}
  NO_DEFAULT_PATH REQUIRED)

add_custom_command(OUTPUT EntryPoints.inc Implementations.inc
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate.py
    --tblgen ${OFFLOAD_TABLEGEN} --code ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS generate.py Table.td Upstream.td Extensions.td
  VERBATIM)
add_custom_target(OffloadEntryPoints DEPENDS EntryPoints.inc Implementations.inc)

add_library(OffloadAPITable INTERFACE)
target_include_directories(OffloadAPITable INTERFACE . ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(OffloadAPITable OffloadEntryPoints)
