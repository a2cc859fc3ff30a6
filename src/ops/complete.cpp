#include "ops/complete.hpp"

#include <algorithm>
#include <numeric>

#include "backend/reducers.hpp"
#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/edges.hpp"
#include "ops/pooling.hpp"
#include "ops/tape.hpp"

namespace napgnn {
namespace {

void check_first_rows(const char* name, const CompleteGraphs& graphs) {
  const std::vector<int64_t>& offsets = graphs.offsets();
  if (const auto empty = std::adjacent_find(offsets.begin(), offsets.end()); empty != offsets.end()) {
    fail(name, "graph ", empty - offsets.begin(), " has no first node");
  }
}

/// What each row counts for in a sum or a mean over its graph. Absent if that is 1.
Tensor shares_of(const CompleteGraphs& graphs, Reducer reducer) {
  if (graphs.copies().empty() || selects(reducer)) return {};
  std::vector<float> shares = graphs.copies();
  for (int64_t graph = 0; reducer == Reducer::kMean && graph < graphs.num_graphs(); ++graph) {
    const auto first = shares.begin() + graphs.offsets()[graph];
    const auto last = shares.begin() + graphs.offsets()[graph + 1];
    const float mean = std::accumulate(first, last, 0.F) / static_cast<float>(last - first);
    std::for_each(first, last, [mean](float& share) { share /= mean; });
  }
  return {graphs.backend(), graphs.num_rows(), 1, shares};
}

}  // namespace

CompleteGraphs::Shared::Shared(Backend& backend, std::vector<int64_t> host_offsets,
                               std::vector<float> host_copies)
    : offsets(std::move(host_offsets)),
      copies(std::move(host_copies)),
      device_offsets(backend, std::ssize(offsets)) {
  if (offsets.empty() || offsets[0] != 0 || !std::is_sorted(offsets.begin(), offsets.end())) {
    fail("CompleteGraphs", "the offsets must start at 0 and never fall");
  }
  backend.upload(offsets.data(), offsets.size() * sizeof(int64_t), device_offsets.data());
  if (!copies.empty()) device_copies = Tensor(backend, offsets.back(), 1, copies);
}

CompleteGraphs::CompleteGraphs(Backend& backend, std::vector<int64_t> offsets, std::vector<float> copies)
    : shared_(std::make_shared<Shared>(backend, std::move(offsets), std::move(copies))) {}

CompleteAttention CompleteGraphs::arguments() const {
  return {.num_graphs = num_graphs(),
          .offsets = shared_->device_offsets.data(),
          .copies = shared_->device_copies.data()};
}

Graph CompleteGraphs::with_edges() const {
  if (!copies().empty()) fail("CompleteGraphs", "rows that stand for several nodes have no edges");
  std::vector<int32_t> src;
  std::vector<int32_t> dst;
  for (int64_t graph = 0; graph < num_graphs(); ++graph) {
    for (int64_t to = offsets()[graph]; to < offsets()[graph + 1]; ++to) {
      for (int64_t from = offsets()[graph]; from < offsets()[graph + 1]; ++from) {
        src.push_back(static_cast<int32_t>(from));
        dst.push_back(static_cast<int32_t>(to));
      }
    }
  }
  return {backend(), num_rows(), src, dst};
}

Tensor complete_attention(const CompleteGraphs& graphs, const Tensor& qkv, const AttentionOptions& options,
                          Receivers receivers) {
  const int64_t width = qkv.cols() / 3;
  Check("complete_attention", graphs.backend()).required("qkv", qkv, graphs.num_rows(), 3 * width);
  CompleteAttention attention = graphs.arguments();
  attention.constants = checked_constants("complete_attention", graphs.backend(), options, width);
  attention.weighting = options.weighting;
  attention.has_linear_form = traits_of(options.weighting).has_linear_form;
  with_policy(options.weighting,
              [&](auto policy) { attention.centers_keys = policy.kCenter != Center::kNone; });
  attention.heads = options.heads;
  attention.first_only = receivers == Receivers::kFirst;
  attention.q = qkv.view().column_range(0, width);
  attention.k = qkv.view().column_range(width, width);
  attention.v = qkv.view().column_range(2 * width, width);
  attention.gain = options.gain.data();
  attention.bias = options.bias.data();
  if (attention.first_only) check_first_rows("complete_attention", graphs);

  Tensor out(graphs.backend(), attention.first_only ? graphs.num_graphs() : graphs.num_rows(), width);
  graphs.backend().attend_complete(attention, out.view());
  if (!recording(qkv, options.gain, options.bias)) return out;
  record(out, [graphs, attention, qkv, options, width](const Tensor& d_out) {
    Backend& backend = graphs.backend();
    const Tensor d_qkv = Tensor::filled(backend, qkv.rows(), qkv.cols(), 0);
    const Tensor shares = Tensor::filled(backend, graphs.num_graphs(), 2 * options.heads, 0);
    const View d = d_qkv.view();
    backend.attend_complete_backward(attention, d_out.view(),
                                     {d.column_range(0, width), d.column_range(width, width),
                                      d.column_range(2 * width, width), shares.view()});
    qkv.gradient().add(d_qkv);
    add_affine_gradients(options, shares);
  });
  return out;
}

Tensor complete_pool(const CompleteGraphs& graphs, Reducer reducer, const Tensor& x, Receivers receivers) {
  Backend& backend = graphs.backend();
  std::vector<int32_t> graph_of;
  for (int32_t graph = 0; graph < graphs.num_graphs(); ++graph)
    graph_of.resize(graphs.offsets()[graph + 1], graph);
  const Graph membership = Graph::segments(backend, graphs.num_graphs(), graph_of);
  const Tensor pooled = segment_pool(membership, reducer, x, shares_of(graphs, reducer));
  return receivers == Receivers::kFirst ? pooled : from_receivers(membership, pooled);
}

Tensor first_rows(const CompleteGraphs& graphs, const Tensor& x) {
  check_first_rows("first_rows", graphs);
  return pick_rows(x, std::vector<int32_t>(graphs.offsets().begin(), graphs.offsets().end() - 1));
}

}  // namespace napgnn
