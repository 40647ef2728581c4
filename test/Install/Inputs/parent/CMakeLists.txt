cmake_minimum_required(VERSION 3.25)
project(Parent C)

# Choices of a parent that must not break the subproject.
list(APPEND CMAKE_MODULE_PATH ${PROJECT_BINARY_DIR}/modules)
file(WRITE ${CMAKE_MODULE_PATH}/Dependencies.cmake "message(FATAL_ERROR taken)")
set(BUILD_SHARED_LIBS ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RELEASE_POSTFIX -r)
set(CMAKE_CXX_STANDARD 11)

include(FetchContent)
FetchContent_Declare(LevelZeroOffload GIT_REPOSITORY ${URL} GIT_TAG main
  OVERRIDE_FIND_PACKAGE
  # For ccache, the layout of a checkout.
  SOURCE_DIR ${CLONE} BINARY_DIR ${CLONE}/build PATCH_COMMAND mkdir -p build)

# Its find_package adds the subproject.
add_subdirectory(starter)
