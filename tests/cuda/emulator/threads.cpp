// Runs a grid, one block at a time. A thread that has to wait for others keeps a fiber while it does.

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <numeric>
#include <random>
#include <sstream>
#include <vector>

#include "fiber.hpp"
#include "internal.hpp"

namespace emulator {
namespace {

constexpr size_t kMostSharedBytes = size_t{48} << 10;
constexpr int kWordBits = 64;

/// Unwinds the other threads after a fault.
struct Cancelled {};

struct Thread {
  Fiber* fiber = nullptr;
  int turn = 0;                ///< Its place in the order.
  const char* call = nullptr;  ///< What it waits in.
  unsigned detail = 0;         ///< That call's mask, or its line.
  Barriers barriers;
};

struct SharedObject {
  const void* key;
  std::vector<char> bytes;
};

struct Block {
  const std::function<void()>* body = nullptr;
  int size = 0;
  int running = 0;
  std::array<Thread, kMostThreads> threads;
  std::array<int, kMostThreads> thread_at_turn;
  std::array<uint64_t, kMostThreads / kWordBits> ready;  ///< A bit for each turn.
  std::array<void*, kMostThreads> records;
  std::array<unsigned, kMostThreads / kWarpSize> waiting_lanes;
  int at_barrier = 0;
  std::vector<SharedObject> shared;
  std::string fault;
  std::vector<Fiber*> idle_fibers;
  std::mt19937 shuffler;
};

Block& block = *new Block();  // Never destroyed, like its fibers.

void make_ready(int thread) {
  const int turn = block.threads[thread].turn;
  block.ready[turn / kWordBits] |= uint64_t{1} << (turn % kWordBits);
}

/// The earliest thread that can run, or -1.
int next_ready() {
  for (int word = 0; word * kWordBits < block.size; ++word) {
    if (block.ready[word] != 0)
      return block.thread_at_turn[word * kWordBits + std::countr_zero(block.ready[word])];
  }
  return -1;
}

void start_running(int thread) {
  const int turn = block.threads[thread].turn;
  block.ready[turn / kWordBits] &= ~(uint64_t{1} << (turn % kWordBits));
  block.running = thread;
  threadIdx.x = thread;
}

void note_fault(int thread, const std::string& what) {
  if (!block.fault.empty()) return;
  block.fault = "block " + std::to_string(blockIdx.x) + ", thread " + std::to_string(thread) + ": " + what;
}

[[noreturn]] void work(Fiber& fiber) {
  for (;;) {
    try {
      if (block.fault.empty()) (*block.body)();
    } catch (const Fault& fault) {
      note_fault(block.running, fault.what());
    } catch (const Cancelled&) {
    }
    block.threads[block.running].fiber = nullptr;
    // Threads that never wait share one fiber, with no switch between them.
    if (const int next = next_ready(); next >= 0 && block.threads[next].fiber == nullptr) {
      block.threads[next].fiber = &fiber;
      start_running(next);
    } else {
      block.idle_fibers.push_back(&fiber);
      fiber.suspend();
    }
  }
}

void run_ready_threads() {
  for (int next = next_ready(); next >= 0; next = next_ready()) {
    Fiber*& fiber = block.threads[next].fiber;
    if (fiber == nullptr) {
      if (block.idle_fibers.empty()) block.idle_fibers.push_back(new Fiber(work));
      fiber = block.idle_fibers.back();
      block.idle_fibers.pop_back();
    }
    start_running(next);
    fiber->resume();
  }
}

/// Lets earlier threads run, and returns once this one is ready and the earliest.
void give_way() {
  const int self = block.running;
  if (next_ready() == self) return start_running(self);
  block.threads[self].fiber->suspend();
  if (!block.fault.empty()) throw Cancelled();
}

void release(int thread) {
  block.threads[thread].call = nullptr;
  make_ready(thread);
}

void arrange(int* items, int count, Order order) {
  std::iota(items, items + count, 0);
  if (order == Order::kDescending) std::reverse(items, items + count);
  if (order == Order::kShuffled) std::shuffle(items, items + count, block.shuffler);
}

void run_block(Order order) {
  arrange(block.thread_at_turn.data(), block.size, order);
  for (int turn = 0; turn < block.size; ++turn) {
    block.threads[block.thread_at_turn[turn]] = {.turn = turn};
    make_ready(block.thread_at_turn[turn]);
  }
  block.waiting_lanes.fill(0);
  block.at_barrier = 0;
  block.shared.clear();
  run_ready_threads();
  for (int thread = 0; thread < block.size; ++thread) {
    if (block.threads[thread].fiber == nullptr) continue;
    note_fault(thread, std::string(block.threads[thread].call) + " waits for threads that never join it");
    make_ready(thread);
  }
  run_ready_threads();
  if (!block.fault.empty()) throw Fault(std::exchange(block.fault, {}));
}

[[noreturn]] void mask_fault(const char* call, unsigned mask, const char* what) {
  std::ostringstream text;
  text << call << " with the mask 0x" << std::hex << mask << " " << what;
  fault(text.str());
}

struct Exchange {
  uint64_t given, taken;
  int source;
};

void resolve_shuffle(void* const* records, unsigned mask) {
  for (unsigned rest = mask; rest != 0; rest &= rest - 1) {
    auto& exchange = *static_cast<Exchange*>(records[std::countr_zero(rest)]);
    exchange.taken = static_cast<Exchange*>(records[exchange.source])->given;
  }
}

}  // namespace

void run_grid(dim3 grid, dim3 threads, Order order, const std::function<void()>& thread) {
  gridDim = grid;
  blockDim = threads;
  threadIdx = blockIdx = {0, 0, 0};
  block.body = &thread;
  block.size = static_cast<int>(threads.x);
  std::vector<int> blocks(grid.x);
  arrange(blocks.data(), static_cast<int>(grid.x), order);
  for (const int index : blocks) {
    blockIdx.x = index;
    run_block(order);
  }
}

void fault(const std::string& what) { throw Fault(what); }

void meet_in_warp(const char* call, unsigned mask, void* record, Resolve resolve) {
  const int self = block.running;
  const int first = self / kWarpSize * kWarpSize;
  const unsigned own_bit = 1U << (self - first);
  if ((mask & own_bit) == 0) mask_fault(call, mask, "leaves out the lane that calls it");
  block.threads[self].call = call;
  block.threads[self].detail = mask;
  block.records[self] = record;
  unsigned& waiting = block.waiting_lanes[self / kWarpSize];
  waiting |= own_bit;
  // A lane of the mask may still be in an earlier call, with other lanes.
  bool complete = (waiting & mask) == mask;
  for (unsigned rest = mask; complete && rest != 0; rest &= rest - 1) {
    const Thread& other = block.threads[first + std::countr_zero(rest)];
    complete = other.call == call && other.detail == mask;
  }
  if (complete) {
    if (resolve != nullptr) resolve(&block.records[first], mask);
    waiting &= ~mask;
    for (unsigned rest = mask; rest != 0; rest &= rest - 1) release(first + std::countr_zero(rest));
  }
  give_way();
}

void meet_in_block(const char* call, unsigned line, void* record, Resolve resolve) {
  block.threads[block.running].call = call;
  block.threads[block.running].detail = line;
  block.records[block.running] = record;
  if (++block.at_barrier == block.size) {
    for (int thread = 0; thread < block.size; ++thread) {
      if (block.threads[thread].call != call || block.threads[thread].detail != line)
        fault(std::string(call) + " meets a different barrier in thread " + std::to_string(thread));
    }
    if (resolve != nullptr) resolve(block.records.data(), ~0U);
    block.at_barrier = 0;
    for (int thread = 0; thread < block.size; ++thread) release(thread);
  }
  give_way();
}

Barriers& barriers_passed() { return block.threads[block.running].barriers; }

void* shared_memory(const void* key, size_t bytes) {
  size_t total = bytes;
  for (SharedObject& object : block.shared) {
    if (object.key == key) return object.bytes.data();
    total += object.bytes.size();
  }
  if (total > kMostSharedBytes)
    fault(std::to_string(total) + " bytes of shared memory are past CUDA's limits");
  block.shared.push_back({key, std::vector<char>(bytes, static_cast<char>(0xFF))});
  return block.shared.back().bytes.data();
}

uint64_t shuffle(Shuffle kind, unsigned mask, uint64_t bits, int operand, int width) {
  static constexpr const char* kCalls[] = {"__shfl_sync", "__shfl_xor_sync"};
  const char* const call = kCalls[static_cast<int>(kind)];
  if (width < 1 || width > kWarpSize || !std::has_single_bit(static_cast<unsigned>(width)))
    fault(std::string(call) + " has the width " + std::to_string(width));
  const int lane = block.running % kWarpSize;
  const int first = lane & ~(width - 1);
  int source = kind == Shuffle::kIndex ? first + (operand & (width - 1)) : lane ^ (operand & (kWarpSize - 1));
  if (source >= first + width) source = lane;
  if ((mask >> source & 1) == 0) mask_fault(call, mask, "reads a lane outside it");
  Exchange exchange = {bits, 0, source};
  meet_in_warp(call, mask, &exchange, resolve_shuffle);
  return exchange.taken;
}

}  // namespace emulator

void __syncthreads(unsigned line) {
  emulator::meet_in_block("__syncthreads", line, nullptr, nullptr);
  ++emulator::barriers_passed().of_block;
}

void __syncwarp(unsigned mask) {
  emulator::meet_in_warp("__syncwarp", mask, nullptr, nullptr);
  ++emulator::barriers_passed().of_warp;
}
