//===- Client.h - What the test programs share ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_CLIENT_H
#define OFFLOAD_CLIENT_H

#include "offload/OffloadExtensions.h"

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace offload::test {

/// Also works in exit handlers.
[[noreturn]] inline void quit(const std::string &Why) {
  puts(Why.c_str());
  fflush(stdout);
  _Exit(1);
}

inline void check(ol_result_t Result) {
  if (Result)
    quit("error " + std::to_string(Result->Code) + ": " + Result->Details);
}

inline std::string readFile(const std::string &Path) {
  FILE *File = fopen(Path.c_str(), "rb");
  if (!File)
    quit("cannot read " + Path);
  std::string Bytes;
  for (int Next = 0; (Next = getc(File)) != EOF;)
    Bytes += char(Next);
  fclose(File);
  return Bytes;
}

/// The tiles of \p Card; or without one all listed devices, the host last.
inline std::vector<ol_device_handle_t>
listDevices(ol_device_handle_t Card = nullptr) {
  std::vector<ol_device_handle_t> Devices;
  auto Add = [](ol_device_handle_t Device, void *List) {
    static_cast<decltype(Devices) *>(List)->push_back(Device);
    return true;
  };
  check(Card ? olxIterateSubDevices(Card, Add, &Devices)
             : olIterateDevices(Add, &Devices));
  return Devices;
}

inline ol_program_handle_t loadProgram(ol_device_handle_t Device,
                                       const std::string &Image) {
  ol_program_handle_t Program = nullptr;
  check(olCreateProgram(Device, Image.data(), Image.size(), &Program));
  return Program;
}

constexpr ol_kernel_launch_size_args_t OneItem{1, {1, 1, 1}, {1, 1, 1}, 0};

} // namespace offload::test

#endif
