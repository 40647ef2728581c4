//===- Partner.h - Another process to share memory with ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_PARTNER_H
#define OFFLOAD_PARTNER_H

#include "Client.h"

#include <csignal>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace offload::test {

/// A request, and with some members changed its answer.
struct PartnerMessage {
  enum { Share, Exchange, Free, BecomeUser } Action;
  int Value;
  olx_ipc_handle_t Handle;
  size_t Size;
  /// Only the UUID is read.
  olx_device_properties_t Device;
  ol_errc_t Code;
  char Details[512];
};

/// Runs the program 'partner', which works on its device with the same UUID.
/// A result lasts until the next call.
class Partner {
public:
  /// \p Images is the folder of that name.
  Partner(const std::string &Images, ol_device_handle_t Device) {
    check(olxGetDeviceProperties(Device, &Facts));
    int Ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, Ends))
      quit("socketpair failed");
    std::string Path = Images + "/../programs/partner";
    char *Words[] = {Path.data(), nullptr};
    posix_spawn_file_actions_t Files;
    posix_spawn_file_actions_init(&Files);
    posix_spawn_file_actions_adddup2(&Files, Ends[1], STDIN_FILENO);
    if (posix_spawn(&Process, Words[0], &Files, nullptr, Words, environ))
      quit("cannot start " + Path);
    posix_spawn_file_actions_destroy(&Files);
    close(Ends[1]);
    Socket = Ends[0];
  }
  Partner(const Partner &) = delete;
  ~Partner() {
    close(Socket);
    if (int Status = 0; Process && (waitpid(Process, &Status, 0) < 0 || Status))
      quit("the partner ended with the wait status " + std::to_string(Status));
  }

  pid_t getID() const { return Process; }
  /// Ends it with no time to clean up.
  void kill() {
    ::kill(Process, SIGKILL);
    waitpid(Process, nullptr, 0);
    Process = 0;
  }

  /// It allocates \p Size bytes, and fills them with \p Value.
  olx_ipc_handle_t share(size_t Size, int Value) {
    check(ask({PartnerMessage::Share, Value, {}, Size}));
    return Last.Handle;
  }
  /// It opens the handle, exchanges the first int with \p Value, and closes it.
  ol_result_t exchange(const olx_ipc_handle_t &Handle, int &Value) {
    ol_result_t Result = ask({PartnerMessage::Exchange, Value, Handle});
    Value = Last.Value;
    return Result;
  }
  void free(const olx_ipc_handle_t &Handle) {
    check(ask({PartnerMessage::Free, 0, Handle}));
  }
  /// Whether it may.
  bool becomeUser(int User) { return !ask({PartnerMessage::BecomeUser, User}); }

private:
  ol_result_t ask(PartnerMessage Request) {
    Request.Device = Facts;
    if (send(Socket, &Request, sizeof(Request), MSG_NOSIGNAL) < 0 ||
        recv(Socket, &Last, sizeof(Last), 0) <= 0)
      quit("the partner has ended");
    Failure = {Last.Code, Last.Details};
    return Last.Code ? &Failure : nullptr;
  }

  olx_device_properties_t Facts{sizeof(Facts)};
  pid_t Process = 0;
  int Socket;
  PartnerMessage Last{};
  ol_error_struct_t Failure{};
};

} // namespace offload::test

#endif
