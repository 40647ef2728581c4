//===- Protocol.h - How a measuring process reports -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// offload-bench measures in other processes, and reads lines from their stdout:
//
//   KEY SAMPLE...   figures, in the row's unit
//   KEY = NAME      what was measured
//   KEY ! WHY       why there are no figures
//
// KEY is a row's name, with PeerSuffix if the line is about the row's peer.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_BENCHMARKS_PROTOCOL_H
#define OFFLOAD_BENCHMARKS_PROTOCOL_H

#include <cstdio>
#include <string>
#include <vector>

namespace benchmark {

constexpr char PeerSuffix[] = ".peer";

inline void reportSamples(const std::string &Key,
                          const std::vector<double> &Samples) {
  std::printf("%s", Key.c_str());
  for (double Sample : Samples)
    std::printf(" %.9g", Sample);
  std::printf("\n");
}

inline void reportName(const std::string &Key, const std::string &Name) {
  std::printf("%s = %s\n", Key.c_str(), Name.c_str());
}

inline void reportAbsence(const std::string &Key, const std::string &Why) {
  std::printf("%s ! %s\n", Key.c_str(), Why.c_str());
}

} // namespace benchmark

#endif
