//===- SystemMemory.cpp - The host's memory -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "support/SystemMemory.h"

#include <fstream>
#include <sys/sysinfo.h>

uint64_t offload::getTotalSystemMemory() {
  struct sysinfo System = {};
  sysinfo(&System);
  return uint64_t(System.totalram) * System.mem_unit;
}

llvm::Expected<uint64_t> offload::readAvailableMemory() {
  std::ifstream File("/proc/meminfo");
  uint64_t KiB = 0;
  for (std::string Word; File >> Word;)
    if (Word == "MemAvailable:" && File >> KiB)
      return KiB << 10;
  return llvm::createStringError("cannot read MemAvailable in /proc/meminfo");
}
