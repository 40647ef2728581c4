//===- OwnedFile.h - A file descriptor with an owner ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SUPPORT_OWNEDFILE_H
#define OFFLOAD_SUPPORT_OWNEDFILE_H

#include <unistd.h>
#include <utility>

namespace offload {

/// Closes its descriptor, if it has one.
class OwnedFile {
public:
  OwnedFile() = default;
  /// Also takes the -1 of a failed call, and then owns nothing.
  explicit OwnedFile(int Descriptor) : Descriptor(Descriptor) {}
  OwnedFile(OwnedFile &&Other) noexcept { *this = std::move(Other); }
  OwnedFile &operator=(OwnedFile &&Other) noexcept {
    std::swap(Descriptor, Other.Descriptor);
    return *this;
  }
  ~OwnedFile() {
    if (*this)
      close(Descriptor);
  }

  int get() const { return Descriptor; }
  explicit operator bool() const { return Descriptor >= 0; }

private:
  int Descriptor = -1;
};

} // namespace offload

#endif
