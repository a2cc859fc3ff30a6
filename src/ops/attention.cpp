#include "ops/attention.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/edges.hpp"
#include "ops/tape.hpp"

namespace napgnn {
namespace {

/// The tensors of one call: q, k and v, or qkv, or logits.
struct Operands {
  Tensor q, k, v, qkv, logits;
  EdgeData edges;
};

/// Column block `index` of `qkv` if that is present, and otherwise `separate`.
View block_or(const Tensor& qkv, int64_t index, const Tensor& separate) {
  const int64_t width = qkv.cols() / 3;
  return qkv ? qkv.view().column_range(index * width, width) : separate.view();
}

void check_options(const char* name, const Graph& graph, const AttentionOptions& options,
                   const Tensor& weights, int64_t width) {
  checked_constants(name, graph.backend(), options, width);
  Check(name, graph.backend()).constant("the edge weights", weights, graph.num_edges(), 1);
}

WeightingConstants constants_of(const AttentionOptions& options, int64_t width) {
  const int64_t head_width = width / options.heads;
  const float usual_scale =
      traits_of(options.weighting).scales_by_head_width ? 1 / std::sqrt(float(head_width)) : 1;
  return {options.logit_scale.value_or(usual_scale), options.epsilon};
}

std::vector<float> weights_from(const Tensor& normalized, const AttentionOptions& options) {
  std::vector<float> weights = normalized.to_host();
  const std::vector<float> gain = options.gain.to_host();
  const std::vector<float> bias = options.bias.to_host();
  for (size_t i = 0; options.gain && i < weights.size(); ++i)
    weights[i] = gain[i % gain.size()] * weights[i] + bias[i % bias.size()];
  return weights;
}

Attention describe(const Graph& graph, const Operands& in, const AttentionOptions& options, int64_t width) {
  return {.weighting = options.weighting,
          .constants = constants_of(options, width),
          .heads = options.heads,
          .q = block_or(in.qkv, 0, in.q).row_range(0, graph.num_receivers()),
          .k = block_or(in.qkv, 1, in.k),
          .logits = in.logits.view(),
          .values = {block_or(in.qkv, 2, in.v), in.edges.rows(), in.edges.weights.data()},
          .gain = options.gain.data(),
          .bias = options.bias.data()};
}

/// Over each type's edges, the sum of shares[e, head] * weights[e] * rows[receiver]. That is NON's kernel,
/// but for its division by the root of their number.
Tensor sums_by_type(const EdgeTypes& types, ConstView shares, ConstView rows, const float* weights) {
  Backend& backend = types.to_receivers().backend();
  const Tensor sums(backend, types.count(), rows.cols);
  backend.attend({.weighting = Weighting::kNon,
                  .heads = shares.cols,
                  .logits = shares,
                  .values = {.nodes = rows, .weights = weights}},
                 types.to_receivers().outgoing(), sums.view(), {});
  return scale_rows(sums, types.root_sizes());
}

/// A type's features are part of its edges' values and of their keys.
void add_type_gradients(const EdgeTypes& types, const Attention& attention, ConstView normalized,
                        const Tensor& d_logits, const Tensor& d_out, const Gradient& d_features) {
  d_features.add(sums_by_type(types, d_logits.view(), attention.q, nullptr));
  if (attention.gain != nullptr) {
    const Tensor zeros = Tensor::filled(d_out.backend(), 1, attention.heads, 0);
    d_out.backend().mix_columns({normalized, zeros.data(), attention.gain, attention.bias}, d_logits.view());
    normalized = d_logits.view();  // Nothing needs the logits' gradient any more.
  }
  d_features.add(sums_by_type(types, normalized, d_out.view(), attention.values.weights));
}

bool keeps_edge_numbers(const Backend& backend, const EdgeData& edges) {
  return backend.attention_memory().per_edge || (edges.types && edges.features.gradient());
}

void attend_backward(const Graph& graph, const Operands& in, const AttentionOptions& options,
                     const AttentionState& state, const Tensor& d_out) {
  Backend& backend = graph.backend();
  const auto scratch = [&](const Tensor& of) {
    return scratch_for(of.gradient(), backend, of.rows(), of.cols());
  };
  const Operands d = {scratch(in.q),
                      scratch(in.k),
                      scratch(in.v),
                      scratch(in.qkv),
                      keeps_edge_numbers(backend, in.edges)
                          ? Tensor(backend, graph.num_edges(), options.heads)
                          : scratch(in.logits),
                      {in.edges.types ? Tensor() : scratch(in.edges.features)}};
  const Tensor shares = options.gain ? Tensor(backend, graph.num_receivers(), 2 * options.heads) : Tensor();
  const int64_t receivers = graph.num_receivers();
  const View d_q = block_or(d.qkv, 0, d.q);
  if (d_q && d_q.rows > receivers) backend.fill(0, d_q.row_range(receivers, d_q.rows - receivers));
  const AttentionGrads grads = {.q = d_q.row_range(0, receivers),
                                .k = block_or(d.qkv, 1, d.k),
                                .logits = d.logits.view(),
                                .values = {block_or(d.qkv, 2, d.v), d.edges.features.view()},
                                .affine = shares.view()};
  const Attention attention = describe(graph, in, options, d_out.cols());
  backend.attend_backward(attention, graph.incoming(),
                          grads.k || grads.values.nodes ? &graph.outgoing() : nullptr, state, d_out.view(),
                          grads);
  in.q.gradient().add(d.q);
  in.k.gradient().add(d.k);
  in.v.gradient().add(d.v);
  in.qkv.gradient().add(d.qkv);
  in.logits.gradient().add(d.logits);
  const Gradient& d_features = in.edges.features.gradient();
  if (in.edges.types && d_features) {
    add_type_gradients(*in.edges.types, attention, state.normalized, d.logits, d_out, d_features);
  } else {
    d_features.add(d.edges.features);
  }
  add_affine_gradients(options, shares);
}

Tensor attend(const Graph& graph, const Operands& in, const AttentionOptions& options, int64_t width) {
  Backend& backend = graph.backend();
  Tensor out(backend, graph.num_receivers(), width);
  const bool records =
      recording(in.q, in.k, in.v, in.qkv, in.logits, in.edges.features, options.gain, options.bias);
  if (!records && !options.weights_out) {
    backend.attend(describe(graph, in, options, width), graph.incoming(), out.view(), {});
    return out;
  }
  const AttentionMemory memory = backend.attention_memory();
  const Tensor normalized = keeps_edge_numbers(backend, in.edges) || options.weights_out
                                ? Tensor(backend, graph.num_edges(), options.heads)
                                : Tensor();
  const Tensor statistics(backend, graph.num_receivers(), options.heads * memory.statistics);
  backend.attend(describe(graph, in, options, width), graph.incoming(), out.view(),
                 {normalized.view(), statistics.view()});
  if (options.weights_out) *options.weights_out = weights_from(normalized, options);
  if (!records) return out;
  record(out, [graph, in, options, normalized, statistics](const Tensor& d_out) {
    attend_backward(graph, in, options, {normalized.view(), statistics.view()}, d_out);
  });
  return out;
}

void check_senders(const char* name, const Graph& graph, const EdgeData& edges, int64_t width) {
  if (!graph.has_senders()) fail(name, "the graph holds segments, with no senders; use segment_attention");
  edges.check(name, graph, width);
}

}  // namespace

Tensor attention(const Graph& graph, const Tensor& q, const Tensor& k, const Tensor& v,
                 const AttentionOptions& options, const EdgeData& edges) {
  const int64_t width = q.cols();
  check_senders("attention", graph, edges, width);
  Check("attention", graph.backend())
      .required("q", q, graph.num_receivers(), width)
      .required("k", k, graph.num_senders(), width)
      .required("v", v, graph.num_senders(), width);
  check_options("attention", graph, options, edges.weights, width);
  return attend(graph, {.q = q, .k = k, .v = v, .edges = edges}, options, width);
}

Tensor packed_attention(const Graph& graph, const Tensor& qkv, const AttentionOptions& options,
                        const EdgeData& edges) {
  const int64_t width = qkv.cols() / 3;
  check_senders("packed_attention", graph, edges, width);
  Check("packed_attention", graph.backend()).required("qkv", qkv, graph.num_senders(), 3 * width);
  if (graph.num_receivers() > graph.num_senders())
    fail("packed_attention", graph.num_receivers(), " receivers are not among ", graph.num_senders(),
         " senders");
  check_options("packed_attention", graph, options, edges.weights, width);
  return attend(graph, {.qkv = qkv, .edges = edges}, options, width);
}

Tensor attention_with_logits(const Graph& graph, const Tensor& logits, const Tensor& v,
                             const AttentionOptions& options, const Tensor& weights) {
  check_senders("attention_with_logits", graph, {}, v.cols());
  Check("attention_with_logits", graph.backend())
      .required("logits", logits, graph.num_edges(), options.heads)
      .required("v", v, graph.num_senders(), v.cols());
  check_options("attention_with_logits", graph, options, weights, v.cols());
  return attend(graph, {.v = v, .logits = logits, .edges = {.weights = weights}}, options, v.cols());
}

Tensor segment_attention(const Graph& graph, const Tensor& logits, const Tensor& messages,
                         const AttentionOptions& options, const Tensor& weights) {
  Check("segment_attention", graph.backend())
      .required("logits", logits, graph.num_edges(), options.heads)
      .required("messages", messages, graph.num_edges(), messages.cols());
  check_options("segment_attention", graph, options, weights, messages.cols());
  return attend(graph, {.logits = logits, .edges = {messages, weights}}, options, messages.cols());
}

WeightingConstants checked_constants(const char* operation, Backend& backend, const AttentionOptions& options,
                                     int64_t width) {
  if (options.heads < 1 || width < 1 || width % options.heads != 0) {
    fail(operation, options.heads, " heads do not divide the width ", width);
  }
  if (!(options.epsilon > 0)) fail(operation, "epsilon is ", options.epsilon, "; expected more than 0");
  if (!(options.logit_scale.value_or(1) > 0)) {
    fail(operation, "logit_scale is ", *options.logit_scale, "; expected more than 0");
  }
  if (options.gain || options.bias) {
    Check(operation, backend)
        .required("gain", options.gain, 1, options.heads)
        .required("bias", options.bias, 1, options.heads);
  }
  return constants_of(options, width);
}

void add_affine_gradients(const AttentionOptions& options, const Tensor& shares) {
  const auto add_shares = [&](const Tensor& parameter, int64_t first_column) {
    if (!parameter.gradient()) return;
    const Tensor part(shares.backend(), 1, options.heads);
    shares.backend().column_sums(shares.view().column_range(first_column, options.heads), part.data());
    parameter.gradient().add(part);
  };
  add_shares(options.gain, 0);
  add_shares(options.bias, options.heads);
}

}  // namespace napgnn
