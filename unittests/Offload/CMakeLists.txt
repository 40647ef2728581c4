# Tests through the public API: Conformance/ holds on every device, and Plugin/
# watches the calls that the Level Zero plugin makes.

add_library(OffloadFixture STATIC Fixture.cpp)
target_include_directories(OffloadFixture PUBLIC .)
target_link_libraries(OffloadFixture PUBLIC LLVMOffload GTest::gmock deps::LevelZero)
target_compile_options(OffloadFixture PRIVATE -O0)

set(images ${OFFLOAD_UNITTEST_DIR}/offload-images)
set(all -Xclang -cl-ext=+all)
foreach(name Kernels Arguments Library Importer Doubles Lifecycle StoreIds
    Confinement Constants Cooperative Pieces Pixels Builtins Trap)
  offload_add_spirv(OffloadFixture Images/${name}.cl ${images}/${name}.spv ${all})
endforeach()
offload_add_spirv(OffloadFixture Images/Arguments.cl ${images}/Arguments-O0.spv
  ${all} -O0)
offload_add_spirv(OffloadFixture Images/Library.cl ${images}/Library2.spv
  ${all} -DOFFSET=1000)
offload_add_spirv(OffloadFixture Images/Importer.cl ${images}/Importer2.spv
  ${all} -DBOTH)
offload_add_spirv(OffloadFixture Images/Constants.cl ${images}/ConstantLibrary.spv
  -DLIBRARY)
offload_add_spirv(OffloadFixture Images/PiecesImporter.cl ${images}/PiecesImporter.spv
  ${all})
offload_add_spirv(OffloadFixture Images/PiecesImporter.cl ${images}/PiecesLibrary.spv
  -DLIBRARY)
offload_add_spirv(OffloadFixture Images/Caller.cl ${images}/Caller.spv
  -mllvm --spirv-ext=+SPV_INTEL_function_pointers)
offload_add_spirv(OffloadFixture Images/Objects.clcpp ${images}/Objects.spv
  ${all} -cl-std=clc++2021 -O0)

add_library(HostImage MODULE Images/HostImage.cpp)
set_target_properties(HostImage PROPERTIES PREFIX "" SUFFIX .image
  LIBRARY_OUTPUT_DIRECTORY ${images})
add_dependencies(OffloadFixture HostImage ze_portable ze-portable-compiler)

offload_add_unittest(ConformanceTests
  Conformance/AnnotationTest.cpp
  Conformance/BuiltinsTest.cpp
  Conformance/Conformance.cpp
  Conformance/CooperativeTest.cpp
  Conformance/DeviceTest.cpp
  Conformance/EventTest.cpp
  Conformance/FaultTest.cpp
  Conformance/ImageTest.cpp
  Conformance/KernelTest.cpp
  Conformance/LifetimeTest.cpp
  Conformance/LinkTest.cpp
  Conformance/MemoryTest.cpp
  Conformance/ModelTest.cpp
  Conformance/NativeTest.cpp
  Conformance/OverlapTest.cpp
  Conformance/ProgramTest.cpp
  Conformance/QueueTest.cpp
  Conformance/RecordingTest.cpp
  Conformance/ContextTest.cpp
  Conformance/FeatureTest.cpp
  Conformance/IpcTest.cpp
  Conformance/TopologyTest.cpp)
target_link_libraries(ConformanceTests PRIVATE OffloadFixture deps::LevelZero)

add_library(ze_spy MODULE Plugin/SpyLoader.cpp)
target_include_directories(ze_spy PRIVATE
  ${PROJECT_SOURCE_DIR}/plugins-nextgen/level_zero/context)
set_target_properties(ze_spy PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${images})

offload_add_unittest(PluginTests
  Plugin/BuildTest.cpp
  Plugin/DiscoveryTest.cpp
  Plugin/DriverCallTest.cpp
  Plugin/ImageFormTest.cpp
  Plugin/LimitTest.cpp
  Plugin/MigrationTest.cpp
  Plugin/QueueCallTest.cpp
  Plugin/SavingTest.cpp
  Plugin/SettingTest.cpp
  Plugin/SharingTest.cpp
  Plugin/SplitTest.cpp
  Plugin/Spy.cpp
  Plugin/TextureTest.cpp)
target_link_libraries(PluginTests
  PRIVATE OffloadFixture OffloadSupport deps::LevelZero ${CMAKE_DL_LIBS})
target_include_directories(PluginTests PRIVATE
  $<TARGET_PROPERTY:ze_spy,INCLUDE_DIRECTORIES>)
add_dependencies(PluginTests ze_spy)

# The one part of liboffload that is tested alone.
offload_add_unittest(HandleTableTests HandleTableTest.cpp)
target_include_directories(HandleTableTests PRIVATE ${PROJECT_SOURCE_DIR}/liboffload/src)
target_link_libraries(HandleTableTests PRIVATE OffloadSupport)

# Programs that the lit tests run.
foreach(name Load LoadImage Misuse Partner Process Traced Workload)
  string(TOLOWER ${name} target)
  add_executable(${target} Programs/${name}.cpp)
  target_link_libraries(${target} PRIVATE LLVMOffload Threads::Threads)
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${OFFLOAD_UNITTEST_DIR}/programs)
endforeach()
foreach(target ConformanceTests PluginTests workload)
  add_dependencies(${target} partner)
endforeach()
add_dependencies(PluginTests loadimage)
target_link_options(load PRIVATE LINKER:--export-dynamic-symbol=__cyg_profile_func_enter)
