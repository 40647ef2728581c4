//===- Runtime.h - The state between olInit and olShutDown ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_RUNTIME_H
#define OFFLOAD_RUNTIME_H

#include "DeviceMemory.h"
#include "FunctionRole.h"
#include "IpcExchange.h"
#include "Objects.h"

namespace offload {

/// The plugins, their devices and all that they share. It exists from the first
/// olInit to the final olShutDown. Nothing destroys it at exit, so that static
/// destructors may still call the API. Thread-safe.
class Runtime {
public:
  /// Null unless the library is initialised.
  static Runtime *get() { return Instance.load(std::memory_order_acquire); }
  /// Whether any call may go ahead. If not, admit() decides.
  static bool isReady() { return Ready.load(std::memory_order_acquire); }

  /// Decides whether a function may run although isReady() is false. Returns
  /// false if the call is to succeed without doing anything.
  static Expected<bool> admit(FunctionRole Role);
  static Error startTracing();
  /// Counts an olInit. The first creates the Runtime, but starts no driver.
  static Error retain();
  /// Counts an olShutDown. The last waits for all queued work, and frees
  /// everything.
  static Error release();

  RuntimeServices &getServices() { return Services; }
  MemoryManager &getMemory() { return Memory; }
  IpcExchange &getIpc() { return Ipc; }
  ol_device_handle_t getHostDevice();
  /// The first call of either of these two starts the drivers.
  ArrayRef<ol_device_handle_t> getDevices();
  ArrayRef<std::unique_ptr<GenericPluginTy>> getPlugins();
  Expected<std::vector<ol_device_handle_t>>
  getSubDevices(const DeviceObject &Card);
  Expected<ol_device_handle_t> importDevice(const olx_native_device_t &Native,
                                            bool OwnsContext);
  Error releaseDevice(GenericDeviceTy &Device);

private:
  Runtime();
  ~Runtime();
  void discover();
  /// Gives \p Device its handle, unless it has one.
  ol_device_handle_t publish(GenericDeviceTy &Device,
                             ol_platform_handle_t Platform);
  std::vector<ol_device_handle_t> listDevices(GenericPluginTy &Plugin);
  static void watchExit();
  static void watchForks();
  /// False in a forked child, and late in an exit.
  static bool driversWork();

  static inline std::atomic<Runtime *> Instance = nullptr;
  /// Every API call reads this. Being hidden saves an indirection.
  [[gnu::visibility("hidden")]] static inline std::atomic<bool> Ready = false;

  RuntimeServices Services;
  MemoryManager Memory{Services.Tracker};
  std::vector<std::unique_ptr<GenericPluginTy>> Plugins;
  std::once_flag FoundHost, Discovered;
  ol_device_handle_t Host = nullptr;
  std::atomic<bool> HasDevices = false;
  std::vector<ol_device_handle_t> Devices;
  /// Makes sure that a device gets only one handle. Taken after ImportsMutex.
  BlockingMutex HandlesMutex;
  BlockingMutex ImportsMutex;
  /// One entry for each olxImportDevice that has not been released.
  std::vector<ImportedDevice> Imports GUARDED_BY(ImportsMutex);
  /// Declared last, so that it frees the devices' memory before they are
  /// destroyed.
  IpcExchange Ipc{Memory};
};

} // namespace offload

#endif
