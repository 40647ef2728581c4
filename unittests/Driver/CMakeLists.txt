# A client of the driver, for these tests and those of kernels.
add_library(DriverFixture STATIC Fixture.cpp)
target_include_directories(DriverFixture PUBLIC .
  ${PROJECT_SOURCE_DIR}/support/include)
target_compile_options(DriverFixture PRIVATE -O0)
target_link_libraries(DriverFixture PUBLIC ze_portable deps::LevelZero
  GTest::gmock)
add_dependencies(DriverFixture ze-portable-compiler)

# The driver reads its settings once, so strict mode has a program of its own.
offload_add_unittest(DriverTests
  CommandTest.cpp DeviceTest.cpp ModuleTest.cpp ProcessTest.cpp)
offload_add_unittest(DriverStrictTests
  HabitTest.cpp StrictProcessTest.cpp StrictTest.cpp)
target_link_libraries(DriverTests PRIVATE DriverFixture deps::LLVMSupport
  ${CMAKE_DL_LIBS})
target_link_libraries(DriverStrictTests PRIVATE DriverFixture ${CMAKE_DL_LIBS})
target_compile_definitions(DriverTests PRIVATE
  DRIVER_VERSION="${PROJECT_VERSION}")

offload_add_unittest(CompilerProcessTests CompilerProcessTest.cpp)
target_link_libraries(CompilerProcessTests PRIVATE DriverFixture deps::LLVMShared)

add_custom_target(DriverTestKernels)
foreach(name basic exporter fp64 greet importer rules)
  offload_add_spirv(DriverTestKernels kernels/${name}.cl
    ${OFFLOAD_UNITTEST_DIR}/driver/${name}.spv)
endforeach()
add_dependencies(CompilerProcessTests DriverTestKernels)
add_dependencies(DriverTests DriverTestKernels)
add_dependencies(DriverStrictTests DriverTestKernels)
