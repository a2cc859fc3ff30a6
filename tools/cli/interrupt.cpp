#include "interrupt.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace napgnn::cli {
namespace {

std::atomic<int> caught = 0;

}  // namespace

void catch_interrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int signal) {
    // Some launchers send SIGTERM both to a process and to its group, so only Ctrl-C counts twice.
    if (signal == SIGINT) std::signal(SIGINT, SIG_DFL);
    caught = signal;
  };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

bool interrupted() { return caught != 0; }

// An MPI rank also stops for the signal of another.
int interrupted_status() { return 128 + (interrupted() ? int{caught} : SIGTERM); }

}  // namespace napgnn::cli
