#include "cpu/threads.hpp"

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace napgnn::cpu {
namespace {

/// Late in training many gradients are subnormal, and each costs some x86 processors a hundred cycles.
/// Setting the mode in every task also keeps results from depending on the mode that a host program left in a
/// thread.
class FlushSubnormals {
#ifdef __x86_64__
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | kFlushResults | kFlushOperands); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned kFlushResults = 0x8000;
  static constexpr unsigned kFlushOperands = 0x0040;
  unsigned saved_ = _mm_getcsr();
#endif
};

/// Spins for about as long as the gap between two operations of a step. False if `done` never became true.
template <class Done>
bool spin_until(const Done& done) {
  constexpr std::chrono::microseconds kLongestGap(300);
  constexpr int kPollsPerYield = 64;
  const auto deadline = std::chrono::steady_clock::now() + kLongestGap;
  do {
    for (int poll = 0; poll < kPollsPerYield; ++poll) {
      if (done()) return true;
#ifdef __x86_64__
      _mm_pause();
#endif
    }
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

/// A child of fork() inherits a team's memory, and none of its threads.
int process_generation() {
  static std::atomic<int> generation = 0;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++generation; });
  return generation;
}

}  // namespace

/// The tasks of one call. Each thread starts on its own range of them, so that the next operation finds the
/// same rows in its cache, and then steals from the other ranges. The call ends when all tasks are done, even
/// if the system has not yet scheduled some of the threads.
class Threads::Job {
 public:
  Job(int64_t tasks, int threads, const void* body, Call call)
      : runs_(std::min<int64_t>(tasks, threads)), body_(body), call_(call) {
    for (int64_t i = 0; i < std::ssize(runs_); ++i) {
      runs_[i].next = tasks * i / std::ssize(runs_);
      runs_[i].end = tasks * (i + 1) / std::ssize(runs_);
    }
  }

  void work(size_t thread) noexcept {
    [[maybe_unused]] const FlushSubnormals flush;
    try {
      for (size_t i = 0; i < runs_.size(); ++i) {
        Run& run = runs_[(thread + i) % runs_.size()];
        for (int64_t task = 0; run.next < run.end && (task = run.next++) < run.end;) call_(body_, task);
      }
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  /// For a host program's threads, which are not told their index in the team.
  void join() noexcept { work(std::this_thread::get_id() == caller_ ? 0 : ++joined_); }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct alignas(64) Run {
    std::atomic<int64_t> next;
    int64_t end;
  };

  std::vector<Run> runs_;
  const void* body_;
  Call call_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<size_t> joined_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

/// The threads beside the caller's.
class Threads::Team {
 public:
  explicit Team(int threads) {
    // New threads inherit the signal mask, so the host program's signals go to its own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    try {
      for (int thread = 1; thread < threads; ++thread)
        workers_.emplace_back([this, thread] { serve(thread); });
    } catch (const std::system_error&) {
      // The system refuses more threads. Fewer give the same result.
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  ~Team() {
    stopping_ = true;
    announce();
    for (std::thread& worker : workers_) worker.join();
  }

  bool is_inherited() const { return generation_ != process_generation(); }

  void run(Job& job) {
    job_ = &job;
    announce();
    job.work(0);
    job_ = nullptr;
    while (!spin_until([this] { return working_ == 0; })) {
      if (const int working = working_; working > 0) working_.wait(working);
    }
  }

 private:
  void announce() {
    ++round_;
    round_.notify_all();
  }

  void serve(size_t thread) {
    for (int seen = 0; !stopping_;) {
      if (!spin_until([&] { return round_ != seen; })) round_.wait(seen);
      seen = round_;
      ++working_;  // Before reading the job, so that the caller keeps it alive.
      if (Job* const job = job_) job->work(thread);
      if (--working_ == 0) working_.notify_one();
    }
  }

  int generation_ = process_generation();
  std::atomic<int> round_ = 0, working_ = 0;
  std::atomic<Job*> job_ = nullptr;
  std::atomic<bool> stopping_ = false;
  std::vector<std::thread> workers_;
};

Threads::Threads(int count, HostTeam host) : count_(count > 0 ? count : default_threads()), host_(host) {}

Threads::~Threads() {
  if (team_ != nullptr && !team_->is_inherited()) delete team_;
}

void Threads::run(int64_t tasks, const void* body, Call call_body) const {
  if (tasks <= 1 || count_ == 1) {
    [[maybe_unused]] const FlushSubnormals flush;
    for (int64_t task = 0; task < tasks; ++task) call_body(body, task);
    return;
  }
  Job job(tasks, count_, body, call_body);
  if (host_ != nullptr) {
    host_([](void* shared) { static_cast<Job*>(shared)->join(); }, &job, count_, 0);
  } else if (const std::unique_lock lock(team_in_use_, std::try_to_lock); lock) {
    if (team_ == nullptr || team_->is_inherited()) team_ = new Team(count_);
    team_->run(job);
  } else {
    job.work(0);
  }
  job.rethrow();
}

}  // namespace napgnn::cpu
#include "core/system_limits.hpp"

namespace napgnn {

int default_threads() {
  constexpr int64_t kMostThreads = 1024;
  const char* const wish = std::getenv("OMP_NUM_THREADS");
  if (const int64_t count = wish == nullptr ? 0 : std::strtoll(wish, nullptr, 10); count > 0)
    return static_cast<int>(std::min(count, kMostThreads));
  return usable_cpus();
}

}  // namespace napgnn
