//===- Peer.h - What the OpenMP and ol* code of a test offers ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_UNITTESTS_SYCL_PEER_H
#define OFFLOAD_UNITTESTS_SYCL_PEER_H

#include <cstddef>

/// The handles of an `interop` object.
struct PeerInterop {
  void *Object, *Device, *Context, *List;
};

/// Peer.cpp defines one, named Peer. Each call waits for its work.
struct PeerFunctions {
  int *(*AllocateInOpenMP)(size_t Count);
  void (*FreeInOpenMP)(int *Data);
  void (*AddInOpenMP)(int *Data, size_t Count, int Term);
  int *(*AllocateInOffload)(size_t Count);
  void (*FreeInOffload)(int *Data);
  void (*MultiplyInOffload)(int *Data, size_t Count, int Factor);
  /// Maps \p Host, and returns its address on the device.
  int *(*BeginInterop)(PeerInterop *Out, int *Host, size_t Count);
  /// Waits for the list, adds \p Term on the device, and copies back.
  void (*EndInterop)(PeerInterop *Handles, int *Host, size_t Count, int Term);
};

#endif
