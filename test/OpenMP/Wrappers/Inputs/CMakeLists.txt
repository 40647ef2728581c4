cmake_minimum_required(VERSION 3.25)
project(Application C CXX)

find_package(OpenMP REQUIRED)
add_library(twice STATIC twice.c)
target_link_libraries(twice PRIVATE OpenMP::OpenMP_C)
target_precompile_headers(twice PRIVATE <stddef.h>)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE twice)
