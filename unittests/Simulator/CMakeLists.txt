# A plain Level Zero client, which test/Simulator runs on each simulated part.
offload_add_unittest(SimulatorTests ArithmeticTest.cpp Client.cpp EngineTest.cpp
  FailureTest.cpp ThreadTest.cpp)
target_include_directories(SimulatorTests PRIVATE ${PROJECT_SOURCE_DIR}/simulator)
target_link_libraries(SimulatorTests PRIVATE deps::LevelZero ze_loader)
