// The scheduler. It lets each warp run as far ahead as it can, so that a missing barrier shows.
//   EMULATOR_REVERSED=1                  runs blocks, warps and lanes from the last to the first
//   EMULATOR_WITHOUT=attention.cu:123    acts as if the barrier on that line were not there
#include <ucontext.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "cuda_runtime.h"

namespace emulator {
namespace {

constexpr unsigned kWarp = 32, kStack = 64 << 10;

enum class State { kReady, kAtShuffle, kAtBarrier, kDone };

struct Fiber {
  ucontext_t context;
  State state;
  int line;  // of the barrier at which it waits
  uint64_t offered;
  std::vector<char> stack = std::vector<char>(kStack);
};

Fiber fibers[256];
ucontext_t scheduler;
uint64_t exchanged[kWarp];
const std::function<void()>* body;
std::string without;
bool reversed;

unsigned in_turn(unsigned index, unsigned count) { return reversed ? count - 1 - index : index; }

void wait(State state) {
  Fiber& fiber = fibers[threadIdx.x];
  fiber.state = state;
  swapcontext(&fiber.context, &scheduler);
}

// A fiber serves one thread of every block in a launch.
void serve() {
  for (;;) {
    (*body)();
    wait(State::kDone);
  }
}

bool run_warp(unsigned first) {
  for (;;) {
    unsigned shuffling = 0;
    for (unsigned lane = 0; lane < kWarp; ++lane) {
      threadIdx.x = first + in_turn(lane, kWarp);
      Fiber& fiber = fibers[threadIdx.x];
      if (fiber.state == State::kReady) swapcontext(&scheduler, &fiber.context);
      shuffling += fiber.state == State::kAtShuffle;
    }
    if (shuffling < kWarp) return shuffling == 0;
    for (unsigned lane = 0; lane < kWarp; ++lane) {
      exchanged[lane] = fibers[first + lane].offered;
      fibers[first + lane].state = State::kReady;
    }
  }
}

bool run_block(unsigned threads) {
  do {
    for (unsigned t = 0; t < threads; ++t) fibers[t].state = State::kReady;
    for (unsigned warp = 0; warp < threads / kWarp; ++warp) {
      if (!run_warp(in_turn(warp, threads / kWarp) * kWarp)) return false;
    }
    for (unsigned t = 1; t < threads; ++t) {
      if (fibers[t].state != fibers[0].state) return false;
      if (fibers[t].state == State::kAtBarrier && fibers[t].line != fibers[0].line) return false;
    }
  } while (fibers[0].state == State::kAtBarrier);
  return true;
}

}  // namespace

bool launch(unsigned blocks, unsigned threads, const std::function<void()>& kernel) {
  if (threads % kWarp || threads > std::size(fibers)) return false;
  const char* site = std::getenv("EMULATOR_WITHOUT");
  without = site ? site : "";
  reversed = std::getenv("EMULATOR_REVERSED");
  body = &kernel;
  for (Fiber& fiber : fibers) {
    getcontext(&fiber.context);
    fiber.context.uc_stack = {fiber.stack.data(), 0, kStack};
    makecontext(&fiber.context, serve, 0);
  }
  for (unsigned block = 0; block < blocks; ++block) {
    blockIdx.x = in_turn(block, blocks);
    if (!run_block(threads)) return false;
  }
  return true;
}

void barrier(const char* file, int line) {
  if (!without.empty() && without == file + (":" + std::to_string(line))) return;
  fibers[threadIdx.x].line = line;
  wait(State::kAtBarrier);
}

const uint64_t* exchange(unsigned mask, uint64_t word) {
  fibers[threadIdx.x].offered = word;
  wait(mask == 0xFFFFFFFF ? State::kAtShuffle : State::kDone);  // partial masks are not emulated, and fail
  return exchanged;
}

}  // namespace emulator
