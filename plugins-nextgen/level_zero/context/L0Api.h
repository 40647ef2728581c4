//===- L0Api.h - Level Zero, found at run time ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0API_H
#define OFFLOAD_L0API_H

#include "OffloadError.h"
#include "support/LevelZero.h"

#include <atomic>
#include <memory>
#include <vector>

namespace offload {

/// The functions of the Level Zero loader, or of a driver that is opened in its
/// place. An optional function may be null. The library is never closed,
/// because drivers do not survive that.
struct L0Api {
  /// The error is NOT_FOUND if \p Path cannot be opened, and UNSUPPORTED if it
  /// lacks a required function.
  static Expected<L0Api> open(const std::string &Path);
  /// Returns any function of the library, or null.
  void *find(const char *Name) const;

  /// A loader that serves several drivers may wrap their handles. A vendor's
  /// functions bypass it, so they need the driver's own handle.
  ze_driver_handle_t unwrap(ze_driver_handle_t Driver) const;
  bool wraps(ze_driver_handle_t Driver) const {
    return unwrap(Driver) != Driver;
  }
  /// Whether this is a loader older than 1.\p Minor.
  bool isLoaderBefore(int Minor) const;

  void *Library = nullptr;

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name.
#define ZE_FUNCTION(Name, Need) decltype(&::Name) Name = nullptr;
#include "L0Functions.def"
};

/// Returns the error for a \p Result other than success.
Error makeL0Error(StringRef Call, ze_result_t Result, StringRef Detail = {});

/// This is set when a device is lost while its driver still believes commands
/// to be running. Such a driver would wait for them for ever before it destroys
/// or frees anything, so from then on the plugin releases nothing.
inline std::atomic<bool> DriverIsStuck = false;

/// Owns a driver object.
template <typename Handle> class L0Handle {
public:
  using DestroyFn = ze_result_t (*)(Handle);

  L0Handle() = default;
  L0Handle(Handle Raw, DestroyFn Destroy) : Owned(Raw, {Destroy}) {}
  operator Handle() const { return Owned.get(); }

private:
  struct Deleter {
    DestroyFn Destroy;
    void operator()(Handle Raw) const {
      if (!DriverIsStuck)
        Destroy(Raw);
    }
  };
  std::unique_ptr<std::remove_pointer_t<Handle>, Deleter> Owned;
};

/// Fills \p List through a call that takes a count and an array. Each element
/// starts out as \p Blank.
template <typename T, typename Fn>
Error queryList(std::vector<T> &List, const T &Blank, Fn Query) {
  uint32_t Count = 0;
  if (Error Err = Query(&Count, nullptr))
    return Err;
  List.assign(Count, Blank);
  Error Err = Count ? Query(&Count, List.data()) : Error::success();
  List.resize(std::min<size_t>(Count, List.size()));
  return Err;
}

} // namespace offload

#endif
