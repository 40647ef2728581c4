offload_add_unittest(MemoryTests
  AllocationMapTest.cpp MemoryPoolTest.cpp RetiredMemoryTest.cpp)
target_link_libraries(MemoryTests PRIVATE PluginMemory)
