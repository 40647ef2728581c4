//===- Ranks.cpp - What MPI launchers tell a process ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Run.h"

#include "support/Environment.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offload::run {

/// Slurm comes last: under another launcher, its variables describe the daemon
/// that started the ranks.
static constexpr struct {
  const char *OnNode, *InJob, *Size;
} Launchers[] = {
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE"},
    // Hydra, of MPICH, MVAPICH and Intel MPI.
    {"MPI_LOCALRANKID", "PMI_RANK", "PMI_SIZE"},
    // PALS gives no size of the whole job, so a rank is assumed to have peers.
    {"PALS_LOCAL_RANKID", "PALS_RANKID", nullptr},
    {"SLURM_LOCALID", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

Expected<std::optional<Rank>> Rank::find() {
  for (auto [OnNode, InJob, Size] : Launchers) {
    if (env::read(OnNode).empty())
      continue;
    unsigned Numbers[3] = {0, 0, Size ? 0U : 2U};
    for (auto [Name, Number] : zip(std::array{OnNode, InJob, Size}, Numbers))
      if (StringRef Text = Name ? env::read(Name) : "";
          !Text.empty() && Text.getAsInteger(10, Number))
        return env::refuse(Name, "a whole number");
    unsigned Own = env::read(InJob).empty() ? Numbers[0] : Numbers[1];
    return Rank{Numbers[0], Own, Own > 0 || Numbers[2] > 1};
  }
  return std::nullopt;
}

std::string Rank::listVariables() {
  return join(
      map_range(Launchers, [](auto &Row) { return StringRef(Row.OnNode); }),
      ", ");
}

} // namespace offload::run
