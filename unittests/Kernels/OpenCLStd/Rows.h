//===- Rows.h - The table of OpenCL.std's instructions ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_UNITTESTS_ROWS_H
#define OFFLOAD_UNITTESTS_ROWS_H

#include "Evaluator.h"

#include <functional>
#include <ostream>

namespace zep::test {

struct Row {
  std::string Name; ///< As the grammar has it.
  std::function<void()> Check;

  friend std::ostream &operator<<(std::ostream &Out, const Row &R) {
    return Out << R.Name;
  }
};

void addFloatRows(std::vector<Row> &Rows);
void addIntegerRows(std::vector<Row> &Rows);
void addVectorRows(std::vector<Row> &Rows);

/// Checks the results in \p C, whose inputs have the type \p T, against the
/// floating-point instruction \p Name and its bound.
void verifyFloatResults(std::string_view Name, Type T, const Case &C);

/// The Case::Body that applies an instruction to the first \p Count inputs.
inline std::string callOf(const std::string &Name, size_t Count) {
  return "$r = OpExtInst $R %std " + Name +
         std::string(" $a $b $c").substr(0, 3 * Count);
}

} // namespace zep::test

#endif
