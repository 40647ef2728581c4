# The existing build of openmp.md.
cmake_minimum_required(VERSION 3.25)
project(Existing C)

find_package(OpenMP REQUIRED)
add_executable(app app.c)
target_link_libraries(app PRIVATE OpenMP::OpenMP_C)
