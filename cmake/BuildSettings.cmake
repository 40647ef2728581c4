# How our own targets are built. Nothing here reaches a parent project.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# Headers take most of the time to compile.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 9)

# The parts find each other by relative paths, so the build folder has the layout
# of an installation.
get_property(several GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(several)
  message(FATAL_ERROR "${PROJECT_NAME} cannot be built with ${CMAKE_GENERATOR}. "
    "Use a generator with one configuration, or find_package on an installation.")
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# A parent's choices that would move or rename those parts, or hide their symbols.
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
foreach(name ${type}_POSTFIX RUNTIME_OUTPUT_DIRECTORY_${type}
    LIBRARY_OUTPUT_DIRECTORY_${type} CXX_VISIBILITY_PRESET)
  unset(CMAKE_${name})
endforeach()

# Descriptors are written {.stype = ...}, which leaves the rest zero.
add_compile_options(-Wall -Wextra -Wthread-safety -Wno-missing-field-initializers
  $<$<BOOL:${OFFLOAD_WERROR}>:-Werror> -ffunction-sections -fdata-sections)
# Without it, a prefetch for writing only reads.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-mprfchw>)
endif()
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2 -DNDEBUG)
endif()

# ThinLTO needs LLVM's archiver, and lld or LLVM's plugin for the linker.
set(lto OFF)
if(type MATCHES "^(|RELEASE|RELWITHDEBINFO)$" AND NOT DEFINED OFFLOAD_LTO)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT lto LANGUAGES CXX)
endif()
option(OFFLOAD_LTO "Optimise the runtime's libraries across their layers" ${lto})
