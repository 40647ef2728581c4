# A client of the driver, for these tests and those of kernels.
add_library(DriverFixture STATIC Fixture.cpp)
target_include_directories(DriverFixture PUBLIC .
  ${PROJECT_SOURCE_DIR}/support/include)
target_compile_options(DriverFixture PRIVATE -O0)
target_link_libraries(DriverFixture PUBLIC ze_portable deps::LevelZero
  GTest::gmock)
add_dependencies(DriverFixture ze_portable_compiler)
