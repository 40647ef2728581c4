# The parts of the queue, each on a fake stream.
offload_add_unittest(QueueTests
  BacklogTest.cpp
  CallbackTest.cpp
  ProgressTest.cpp
  ResourceTest.cpp
  RoutingTest.cpp)
target_link_libraries(QueueTests PRIVATE PluginQueue)
