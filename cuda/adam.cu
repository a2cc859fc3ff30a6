// The optimiser, and the norms that it clips by.

#include "backend/clipping.hpp"
#include "cuda/cuda_backend.hpp"
#include "cuda/team.cuh"

namespace napgnn::gpu {
namespace {

/// How many of a parameter's elements a block takes.
constexpr int64_t kPartSize = 4 * kBlockThreads;

/// As many parameters as fit in the 4 KiB of a kernel's arguments, so that one launch serves a whole model.
struct SlotGroup {
  static constexpr int kCapacity = 64;

  AdamSlot slots[kCapacity];
  int first_block[kCapacity + 1];
  int count;

  explicit SlotGroup(std::span<const AdamSlot> rest)
      : slots{}, first_block{}, count(static_cast<int>(std::min<size_t>(kCapacity, rest.size()))) {
    for (int i = 0; i < count; ++i) {
      slots[i] = rest[i];
      first_block[i + 1] = narrow(first_block[i] + divide_up(slots[i].size, kPartSize), "blocks");
    }
  }

  int blocks() const { return first_block[count]; }

  /// Calls body(slot, i) for this thread's elements.
  template <class Body>
  NAPGNN_DEVICE void for_own_elements(const Body& body) const {
    const auto block = static_cast<int>(blockIdx.x);
    int index = 0;
    while (first_block[index + 1] <= block) ++index;
    const AdamSlot slot = slots[index];
    const int64_t first = (block - first_block[index]) * kPartSize;
    for (int64_t i = first + threadIdx.x; i < min(slot.size, first + kPartSize); i += kBlockThreads)
      body(slot, i);
  }
};

NAPGNN_KERNEL squares_kernel(SlotGroup group, float* of_blocks) {
  float sum = 0;
  group.for_own_elements(
      [&](const AdamSlot& slot, int64_t i) { sum = fmaf(slot.grad[i], slot.grad[i], sum); });
  sum = Team({kBlockThreads, 1}).sum(sum);
  if (threadIdx.x == 0) of_blocks[blockIdx.x] = sum;
}

/// One block. out[i] = the sum for slot i, and *total (+)= the sum of them all.
NAPGNN_KERNEL slot_totals_kernel(SlotGroup group, const float* of_blocks, float* out, float* total,
                                 bool accumulate) {
  const Team warp({kWarpThreads, 1});
  float all = 0;
  for (auto slot = static_cast<int>(warp.index()); slot < group.count; slot += kBlockThreads / kWarpThreads) {
    float sum = 0;
    for (int i = group.first_block[slot] + warp.rank; i < group.first_block[slot + 1]; i += warp.lanes)
      sum += of_blocks[i];
    all += sum;
    sum = warp.sum(sum);
    if (warp.rank == 0) out[slot] = sum;
  }
  all = Team({kBlockThreads, 1}).sum(all);
  if (threadIdx.x == 0) *total = accumulate ? *total + all : all;
}

NAPGNN_KERNEL adam_kernel(SlotGroup group, AdamStep step) {
  group.for_own_elements([&](const AdamSlot& slot, int64_t i) {
    const float value = slot.value[i];
    const float grad = fmaf(step.l2, value, slot.grad[i] * clip_factor(slot, step));
    const float mean = fmaf(step.beta1, slot.mean[i], (1 - step.beta1) * grad);
    const float variance = fmaf(step.beta2, slot.variance[i], (1 - step.beta2) * grad * grad);
    const float spread = sqrtf(variance * step.variance_correction) + step.epsilon;
    slot.mean[i] = mean;
    slot.variance[i] = variance;
    slot.value[i] = fmaf(-step.step_size, mean / spread, value * step.shrink);
  });
}

}  // namespace

void CudaBackend::squared_norms(std::span<const AdamSlot> host_slots, float* out) {
  for (size_t first = 0; first < host_slots.size(); first += SlotGroup::kCapacity) {
    const SlotGroup group(host_slots.subspan(first));
    const Buffer<float> of_blocks(*this, group.blocks());
    launch(stream, "squared_norms", squares_kernel, group.blocks(), group, of_blocks.data());
    launch(stream, "squared_norms", slot_totals_kernel, 1, group, of_blocks.data(), out + first,
           out + host_slots.size(), first > 0);
  }
  if (host_slots.empty()) fill(0, as_row(out, 1));
}

void CudaBackend::adam(std::span<const AdamSlot> host_slots, const AdamStep& step) {
  for (size_t first = 0; first < host_slots.size(); first += SlotGroup::kCapacity) {
    const SlotGroup group(host_slots.subspan(first));
    launch(stream, "adam", adam_kernel, group.blocks(), group, step);
  }
}

}  // namespace napgnn::gpu
