offload_add_layer(PluginQueue
  SOURCES
    BacklogWorker.cpp
    CommandTimer.cpp
    DeviceQueues.cpp
    EventCallbacks.cpp
    GenericEvent.cpp
    GenericQueue.cpp
    HostFunctionScope.cpp
    JobRunner.cpp
    QueueBacklog.cpp
    QueueCommand.cpp
    QueueProgress.cpp
    QueueWait.cpp
    Recording.cpp
    RetainedResources.cpp
    RuntimeServices.cpp
    UserEvents.cpp
    WorkTracker.cpp
  PUBLIC PluginInterface)
# In one batch, a command is inlined through the parts of the queue.
set_target_properties(PluginQueue PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
